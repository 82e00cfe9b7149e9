package Bench::Gates;

# What a site's rules cost listing: a child's first search, which builds the
# gates, and a search whose decisions are not cached.

use v5.36;

use Bench::Cases qw(make_case);
use Bench::Load qw(cpu_seconds measure processes);
use Bench::Report qw(figure median progress table verdict);
use Bench::Servers qw(client httpd);
use Carp qw(croak);
use List::Util qw(sum);

my $ON = "RewriteEngine On\n";

sub _block_rules ($count) {
    return join '', $ON,
        map { "RewriteCond %{REQUEST_URI} /bad$_\\.php [NC]\nRewriteRule .* - [F]\n" } 1 .. $count;
}

sub _words () { return join '|', map { join '', map { chr 97 + rand 26 } 1 .. 7 } 1 .. 10 }

sub _any_of ($count, $variable, $before, $after) {
    return join(",OR]\n", map { "RewriteCond %{$variable} $before(" . _words() . ")$after [NC" } 1 .. $count)
        . "]\nRewriteRule .* - [F]\n";
}

# The shape and size of the 8G firewall, before a front controller.
sub _firewall () {
    srand 1;
    return $ON . _any_of(42, 'QUERY_STRING', '', '(=|%3d)') . _any_of(55, 'REQUEST_URI', '(/)', '(\.php)')
        . "RewriteCond %{REQUEST_FILENAME} !-f\nRewriteCond %{REQUEST_FILENAME} !-d\n"
        . "RewriteRule . /index.php [L]\n";
}

sub _site ($config, %files) {
    my $httpd = httpd(children => 1, gates => 0, modules => ['rewrite'], global => $config);
    $httpd->put($_, $files{$_}) for keys %files;
    return $httpd;
}

sub _first_search ($httpd) {
    my $client = client($httpd->start);
    $client->get('/static.json');
    my $before = cpu_seconds(processes($httpd));
    my $results = $client->search('list issues')->{results};
    my $seconds = cpu_seconds(processes($httpd)) - $before;
    croak 'the rules left tools undecided' if !@{$results} || grep { $_->{authUncertain} } @{$results};
    $client->disconnect;
    $httpd->stop;
    return $seconds;
}

# `httpd -t` loads the document once. Ten runs outlast the clock's tick.
sub _check_seconds ($httpd) {
    my $before = sum +(times)[2, 3];
    $httpd->check->{ok} or croak 'httpd -t fails' for 1 .. 10;
    return (sum((times)[2, 3]) - $before) / 10;
}

sub _builds ($rounds) {
    my $load = _check_seconds(httpd(gates => 0)) - _check_seconds(httpd(gates => 0, document => 'petstore'));
    my $in_files = "ProxyPass /api/ !\n<Directory \${ROOT}/htdocs>\nAllowOverride All\n</Directory>";
    return ['Loading the document', figure(1000 * $load) . ' ms', ''], map {
        my ($label, $most, @site) = @{$_};
        my $seconds = median(map { _first_search(_site(@site)) } 1 .. $rounds);
        ["First search under $label", sprintf('%s ms: %.2fx', figure(1000 * $seconds), $seconds / $load),
            verdict("${most}x the load", $seconds <= $most * $load)];
    } ['100 block rules', 1, _block_rules(100)], ['1,000 block rules', 10, _block_rules(1000)],
        ['a firewall in .htaccess', 1, $in_files, 'htdocs/.htaccess' => _firewall(), 'htdocs/index.php' => ''];
}

sub _unanchored ($rounds) {
    my $httpd = httpd(gates => 500, settings => 'SezzleeVisibilityCache 0');
    $httpd->configure($httpd->{config}
        . join '', map { "<LocationMatch /secret$_/>\nRequire all denied\n</LocationMatch>\n" } 1 .. 100);
    $httpd->start;
    my ($search, $static) = map {
        my $case = make_case("main $_", $httpd);
        median(map { measure($case, 1)->{cpu} } 1 .. $rounds);
    } qw(search static);
    $httpd->stop;
    return ['Uncached search beside 100 unanchored sections and 500 rules',
        sprintf('%s us: %.1fx a static file', figure($search), $search / $static),
        verdict('20x', $search <= 20 * $static)];
}

sub groups () { return 'gates' }

sub report ($is_wanted, $rounds) {
    return if !$is_wanted->{gates};
    progress('gates');
    table("Rules, on GitHub's tools", ['Measure', 'Server CPU', 'Target'],
        _builds($rounds), _unanchored($rounds));
    return;
}

1;
