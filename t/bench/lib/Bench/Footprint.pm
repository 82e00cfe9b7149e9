package Bench::Footprint;

# What the module costs apart from calls: start-up, memory, and other requests.

use v5.36;

use Bench::Cases qw(make_case);
use Bench::Inputs qw(document);
use Bench::Load qw(cpu_seconds measure processes);
use Bench::Report qw(figure median progress table verdict);
use Bench::Servers qw(client httpd start_fastmcp);
use Carp qw(croak);
use List::Util qw(sum);
use Sezzlee::Fixtures qw(endpoint);
use Sezzlee::Util qw(from_json read_file scratch_dir write_file);
use Time::HiRes qw(time);
use YAML::XS ();

my $SCRATCH = scratch_dir();

sub _seconds_to_answer ($start) {
    my $began = time;
    my $server = $start->();
    my $answer = client($server)->rpc('tools/call',
        { name => 'search_tools', arguments => { query => 'list users' } });
    my $seconds = time - $began;
    croak "no first answer: $answer->{body}" if $answer->{body} !~ /"content".*user/i;
    $server->stop;
    return $seconds;
}

sub _github_as_yaml () {
    local $YAML::XS::Boolean = 'JSON::PP';    ## no critic (ProhibitPackageVars)
    return write_file("$SCRATCH/github.yaml",
        YAML::XS::Dump(from_json(read_file(document('github')))));
}

sub _startup () {
    my %httpds = (json => httpd(), yaml => httpd(file => _github_as_yaml()),
        graph => httpd(document => 'graph', gates => 1000));
    my %starters = (peer => \&start_fastmcp,
        map { my $httpd = $httpds{$_}; $_ => sub { $httpd->start } } keys %httpds);
    my %samples;
    for my $name ((sort keys %starters) x 3) {
        push @{ $samples{$name} }, _seconds_to_answer($starters{$name});
    }
    my %seconds = map { $_ => median(@{ $samples{$_} }) } keys %samples;
    my $times = $seconds{peer} / $seconds{json};
    return ['Start to first answer', sprintf('%.2f s; FastMCP %.2f s: %.1fx sooner',
            @seconds{qw(json peer)}, $times), verdict('4x sooner', $times >= 4)],
        ['The same from YAML', sprintf('%.2f s', $seconds{yaml}), ''],
        ['The same for Microsoft Graph beta', sprintf('%.2f s', $seconds{graph}), ''];
}

# The proportional set size of all processes after `kinds` of load, in MB.
sub _megabytes ($kinds, %options) {
    my $httpd = httpd(%options)->start;
    measure({ %{ make_case("main $_", $httpd) }, connections => 20 }, 1) for @{$kinds};
    return sum map { read_file("/proc/$_/smaps_rollup") =~ /^Pss:\s*(\d+)/m && $1 * 1024 / 1e6 }
        processes($httpd);
}

sub _memory () {
    my %over = map {
        $_ => _megabytes([qw(static get search load invoke)], children => $_)
            - _megabytes([qw(static get)], children => $_, plain => 1);
    } 2, 6;
    my $per_child = ($over{6} - $over{2}) / 4;
    return ['Memory over plain httpd, 2 children', figure($over{2}) . ' MB',
            verdict('40 MB', $over{2} <= 40)],
        ['Each further child', figure($per_child) . ' MB', verdict('2 MB', $per_child <= 2)];
}

# The parent's anonymous megabytes, and its CPU seconds for a graceful restart.
sub _cost_of_endpoints ($count, $selector) {
    my $httpd = httpd(gates => 0, global => join '', map {
        "<VirtualHost *:80>\nServerName host$_.test\n"
            . endpoint('/mcp', 'SezzleeOpenAPI "' . document('github') . '" /api', $selector->($_)) . "</VirtualHost>\n";
    } 2 .. $count)->start;
    my @seconds = map {
        my $before = cpu_seconds($httpd->pid);
        $httpd->graceful;
        cpu_seconds($httpd->pid) - $before;
    } 1 .. 3;
    return [($httpd->kilobytes('RssAnon'))[0] / 1024, median(@seconds)];
}

sub _endpoints () {
    my @tags = qw(actions issues orgs pulls repos teams users);
    my $all = sub ($) { return };
    my $some = sub ($number) { return map {"SezzleeInclude tag=$_"} $tags[$number % @tags], $number > 25 ? 'meta' : () };
    my $one = _cost_of_endpoints(1, $all);
    my @many = map { _cost_of_endpoints(50, $_) } $all, $some;
    my @labels = ('50 hosts with an endpoint of one document, against one', 'The same with 14 selections');
    return map {
        my ($memory, $time) = ($many[$_][0] / $one->[0], $many[$_][1] / $one->[1]);
        [$labels[$_], sprintf('%.0f MB (%.2fx); a restart %.2f s (%.2fx)', $many[$_][0], $memory, $many[$_][1], $time),
            verdict('2x', $memory <= 2 && $time <= 2)];
    } keys @many;
}

# Two runs of different length, so that start-up cancels out.
sub _instructions_per_request ($path, %options) {
    my %total;
    for my $requests (100, 1100) {
        my $httpd = httpd(%options, document => 'petstore', gates => 0,
            mpm => 'prefork', children => 1);
        my $counts = $httpd->path('tmp/counts');
        $httpd->{wrapper} =
            [qw(valgrind -q --vgdb=no --tool=callgrind), "--callgrind-out-file=$counts.%p"];
        my $client = client($httpd->start);
        $client->get($path)->{status} == 200 or croak "cannot get $path" for 1 .. $requests;
        my ($child) = $httpd->children;
        $client->disconnect;
        $httpd->stop;
        ($total{$requests}) = read_file("$counts.$child") =~ /^summary: (\d+)/m;
    }
    return ($total{1100} - $total{100}) / 1000;
}

sub _overhead ($label, $path) {
    my ($with, $without) = map { _instructions_per_request($path, plain => $_) } 0, 1;
    my $percent = 100 * ($with / $without - 1);
    return ["Instructions for $label", sprintf('%s; %s without the module: %+.2f%%',
        figure($with), figure($without), $percent), verdict('1%', $percent <= 1)];
}

my %PARTS = (
    startup => \&_startup,
    memory => \&_memory,
    endpoints => \&_endpoints,
    overhead => sub {
        return _overhead('a static file', '/static.json'),
            _overhead('a proxied request', '/api/repos/octo/hello');
    },
);

sub groups () { return qw(startup memory endpoints overhead) }

sub report ($is_wanted) {
    my @rows;
    for my $group (grep { $is_wanted->{$_} } groups()) {
        progress($group);
        push @rows, $PARTS{$group}->();
    }
    table('Footprint', [qw(Measure Result Target)], @rows);
    return;
}

1;
