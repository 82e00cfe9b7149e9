package Sezzlee::RandomRouting;

use v5.36;

use Exporter qw(import);
use Sezzlee::Util qw(pick);

our @EXPORT_OK = qw(chance section some);

# The words are those of httpd's manual, whether or not listing follows them.
my @QUIET_FLAGS = qw(NC NE B BCTLS BNP T=text/plain E=SEEN:1 UnsafeAllow3F);
my @OTHER_FLAGS = qw(QSA QSD QSL DPI NS BNE=/ B=/ H=other UNC UnsafePrefixStat);
my @REWRITE_OPTIONS = qw(Inherit InheritBefore InheritDown InheritDownBefore IgnoreInherit AllowNoSlash
    AllowAnyURI MergeBase IgnoreContextInfo LegacyPrefixDocRoot UnsafePrefixStat);
my @PROXY_OPTIONS = qw(timeout=5 retry=0 disablereuse=On keepalive=On upgrade=websocket noquery interpolate);
my @DIRECTORY_LINES = ('DirectoryIndex index.html alice', 'DirectoryIndex missing x.php alice',
    'DirectoryIndex disabled', "DirectoryIndex alice\nDirectoryIndex disabled", 'DirectoryIndex ../list',
    'DirectorySlash Off', 'DirectoryIndexRedirect permanent', "DirectoryCheckHandler On\nSetHandler other",
    'FallbackResource disabled', 'AddHandler other .php', 'RemoveHandler .php', 'SetHandler other',
    'ForceType text/plain', 'AcceptPathInfo Off', 'ModMimeUsePathInfo On', 'ErrorDocument 403 "No"',
    'AllowOverride AuthConfig Nonfatal=Override', 'AllowOverride FileInfo Limit Nonfatal=All',
    'AllowOverride None', 'Options SymLinksIfOwnerMatch');

sub chance ($probability) { return rand() < $probability }

sub some ($most, $make) { return map { $make->() } 0 .. rand $most }

sub section ($head, @lines) {
    my ($name) = $head =~ /\A(\w+)/;
    return "<$head>", @lines, "</$name>";
}

sub server_lines ($self) {
    return grep { chance(0.15) } 'AllowEncodedSlashes On', 'MergeSlashes Off', 'ProxyPassInterpolateEnv On',
        'LimitInternalRecursion 5', 'RewriteOptions UnsafePrefixStat', 'ProxyPreserveHost On';
}

sub _htaccess ($self, $directory, @routing) {
    local $self->{in_htaccess} = 1;
    my @lines = (chance(0.5) ? $self->body : (), @routing,
        $self->impure(0.15) ? section('FilesMatch "\.php$"', $self->body) : ());
    $self->{files}{"$directory/.htaccess"} = join "\n", @lines, '' if @lines;
    return;
}

sub _directory ($self, $directory, @lines) {
    return section("Directory \${ROOT}/$directory", $self->guard, 'AllowOverride All',
        'Options FollowSymLinks', @lines, chance(0.3) ? $self->body : ());
}

sub _static ($self, $name, $directory = "htdocs/$name") {
    $self->{files}{"$directory/$_"} = 'x' for qw(list item/7/notes item/alice item/x.php);
    $self->_htaccess($_) for $directory, "$directory/item";
    $self->_htaccess("$directory/item/$_") for grep { $self->impure(0.15) } qw(7 -1 .known);
    return $self->_directory($directory),
        section("Directory \${ROOT}/$directory",
            $self->impure(0.2) ? section('Files ' . pick(qw(list alice *.php)), $self->body) : ()),
        $self->impure(0.4) ? section("Directory \${ROOT}/$directory/item",
            some(2, sub { pick(@DIRECTORY_LINES) })) : (),
        $self->maybe(0.3, "Directory \${ROOT}/$directory/item"),
        $self->maybe(0.15, "DirectoryMatch /$directory/item/"),
        $self->impure(0.15) ? $self->maybe(1, "Directory \${ROOT}/$directory/*/7") : ();
}

sub _negotiated ($self, $name) {
    # MultiViews hides a variant that is refused.
    $self->{area}{impure} = $self->{area}{refusals}{404} = 1;
    my @lines = $self->_static($name);
    $self->{files}{"htdocs/$name/$_"} = 'x' for qw(list.json item/other.txt item/other.json item/index.html);
    delete $self->{files}{"htdocs/$name/list"};
    return @lines, section("Directory \${ROOT}/htdocs/$name", 'Options +MultiViews',
            chance(0.3) ? 'DirectoryIndex index' : (), $self->maybe(0.4, 'Files *.json')),
        $self->maybe(0.4, "Location /$name/list.json");
}

sub _aliased ($self, $name) {
    my $to = "\${ROOT}/elsewhere/$name";
    my $line = $self->impure(0.15)
        ? join("\n", section("Location /$name", pick("Alias $to/list", "Alias $to\nAliasPreservePath On")))
        : pick("Alias /$name $to", "Alias //$name/ $to/", "ScriptAlias /$name/ $to/",
            "AliasMatch ^/$name/(.*)\$ $to/\$1", "RewriteRule ^/$name/(.*)\$ $to/\$1 [L]");
    return $line, $self->_static($name, "elsewhere/$name");
}

sub _proxied ($self, $name) {
    my $url = "\${BACKEND}/$name-app";
    my $options = $self->impure(0.5) ? pick(qw(nocanon mapping=servlet mapping=encoded))
        : pick('', '', @PROXY_OPTIONS);
    return $self->impure(0.1) ? ("ProxyPass /$name/item/7 !", $self->_static($name)) : (),
        pick("ProxyPass /$name/ $url/ $options", "ProxyPassMatch ^/$name/(.*)\$ $url/\$1",
            "RewriteRule ^/$name/(.*)\$ $url/\$1 [P]",
            join "\n", section("Location /$name/", "ProxyPass $url/ $options")),
        section("Proxy $url/", $self->guard),
        $self->maybe(0.3, pick("Proxy $url/item", "ProxyMatch ^$url/list\$")),
        $self->impure(0.2) ? $self->maybe(1, "Proxy $url/item/7*") : ();
}

sub _front_controller ($self, $name) {
    my @rewrite = ('RewriteEngine On', chance(0.3) ? $self->_filter('') : (),
        'RewriteCond %{REQUEST_FILENAME} !-f', 'RewriteCond %{REQUEST_FILENAME} !-d',
        pick('RewriteRule ^ index.php [L]', 'RewriteRule ^(.*)$ index.php/$1 [L]',
            'RewriteRule ^(.*)$ index.php?path=$1 [L,QSA,B]', "RewriteRule . /$name/index.php [END]"));
    $self->{files}{"htdocs/$name/index.php"} = 'x';
    my $falls_back = chance(0.25);
    # httpd checks the fallback as a GET, or not at all.
    $self->{area}{impure} ||= $falls_back;
    $self->{area}{moves} = $self->{area}{redirects} = 1;
    $self->_htaccess("htdocs/$name", $falls_back
        ? ("FallbackResource /$name/index.php", chance(0.3) ? 'AddHandler other .php' : ()) : @rewrite);
    return $self->_directory("htdocs/$name", $self->maybe(0.4, 'Files index.php')),
        $self->maybe(0.3, "Location /$name/index.php");
}

sub _rewritten ($self, $name) {
    $self->{area}{moves} = 1;
    return "RewriteRule ^/$name/(.*) /$name-new/\$1" . pick(' [PT]', ' [L]', ''),
        $self->_static("$name-new"), $self->maybe(0.5, "Location /$name-new");
}

# A cookie tells which rules a request has met.
sub _flags ($self, @flags) {
    my $kind = grep({ /\A(?:F|G|R=\d+)\z/ } @flags) ? 'stop' : 'rule';
    push @flags, pick(@QUIET_FLAGS) if chance(0.2);
    return '[' . join(',', @flags, 'CO=' . $kind . ++$self->{rules} . ':1:localhost') . ']';
}

sub _cond () {
    return 'RewriteCond ' . pick('%{HTTP:X-Team} =red', '%{REMOTE_ADDR} \.2$', '%{HTTPS} !=on',
        '%{REQUEST_METHOD} !=GET', '%{QUERY_STRING} q=7', '%{QUERY_STRING} ^$', '%{THE_REQUEST} \b7\b',
        '%{REQUEST_FILENAME} !-f', '%{REQUEST_FILENAME} -d', '%{REQUEST_FILENAME} -s',
        '%{DOCUMENT_ROOT}%{REQUEST_URI} -f', '$1 ^7', '$1 -gt5', '$1 <b', '%{IS_SUBREQ} false',
        '%{REQUEST_URI} !/notes', '%{ENV:REDIRECT_STATUS} ^$', 'expr "%{REQUEST_URI} =~ /alice/"');
}

# `$root` is what the patterns see before "item/", and `$base` starts a target.
sub _rewrite_rule ($self, $root, $base) {
    my @conds = chance(0.5) ? () : some(3, \&_cond);
    $_ .= ' [OR]' for grep { chance(0.3) } @conds;
    my $pattern = pick('(list)$', 'item/([^/]+)$', 'item/(\d+)', '(.*)/notes$', 'item/(.*)', '(.*)',
        'item/(.+)\.php$');
    my $target = $base . pick('list', 'item/alice', 'item/$1', 'item/', 'list?q=7', 'item/7/notes');
    my ($output, @flags) = chance(0.4)
        ? @{ pick((map { ['-', $_] } qw(F G L S=1 C END)), ["${base}x", 'R=302', 'L']) }
        : ($target, pick(qw(L L END PT NE)), chance(0.3) ? pick(@OTHER_FLAGS) : ());
    return @conds, "RewriteRule ^$root$pattern $output " . $self->_flags(@flags);
}

sub _tangled ($self, $name) {
    $self->{area}{impure} = $self->{area}{redirects} = 1;
    my @lines = $self->_static($name);
    $self->{files}{"htdocs/$name/item/index.html"} = 'x';
    for my $directory (grep { chance(0.6) } $name, "$name/item") {
        my $is_top = $directory eq $name;
        $self->{files}{"htdocs/$directory/.htaccess"} .= join "\n", 'RewriteEngine On',
            chance(0.3) ? "RewriteBase /$directory" : (),
            chance(0.3) ? 'RewriteOptions ' . pick(@REWRITE_OPTIONS) : (),
            chance(0.1) ? "RedirectMatch 451 ^/$name/item/7" : (),
            some(3, sub { $self->_rewrite_rule('', $is_top && chance(0.6) ? '' : "/$name/") }), '';
    }
    # The last rule keeps a chain or a skip from reaching the next area.
    return @lines, chance(0.5) ? () : (some(3, sub { $self->_rewrite_rule("/$name/", "/$name/") }),
        'RewriteRule ^/never$ - [L]');
}

# A refusal of some callers, of some values, or of both.
sub _filter ($self, $root) {
    my @conds = some(2, sub {
        'RewriteCond ' . pick('%{QUERY_STRING} q=7', '%{REQUEST_URI} /7$', '%{THE_REQUEST} alice',
            '%{REQUEST_URI} \.(php|bak\b)$', '%{HTTP:X-Team} =red', '%{REMOTE_ADDR} !^127\.0\.0\.1$',
            '%{REQUEST_METHOD} ^(PUT|POST)$', '%{HTTPS} on', 'expr "-R \'127.0.0.2\'"');
    });
    $conds[0] .= ' [OR]' if @conds > 1 && chance(0.5);

    # A filter that also tests the caller is unknown if the samples meet it.
    my $of_values = grep { /QUERY_STRING|REQUEST_URI|THE_REQUEST/ } @conds;
    $self->{area}{impure} ||= $of_values && $of_values < @conds;
    return @conds, "RewriteRule ^$root - " . $self->_flags('F');
}

sub _redirect ($name) {
    return pick("RedirectMatch 451 ^/$name/.*\\.php\$", "Redirect 451 /$name/item/7",
        "RedirectMatch 451 (?i)^/$name/.*/ALICE");
}

sub routing ($self, $name) {
    my $kind = pick((\&_static, \&_aliased, \&_proxied, \&_proxied, \&_front_controller,
        \&_rewritten, \&_tangled) x 2, \&_negotiated);
    return chance(0.2) ? $self->_filter("/$name/") : (), chance(0.1) ? _redirect($name) : (),
        $self->$kind($name);
}

1;

__END__

=head1 NAME

Sezzlee::RandomRouting - the routing half of L<Sezzlee::RandomSite>

=head1 DESCRIPTION

C<routing($name)> gives the lines, and adds the files, that lead an area's
requests to files, variants, an alias, a proxy or a front controller, through
filters and rewrites. The subclass gives the access rules: C<body>, C<guard> and
C<maybe>, and C<impure>, which says whether to use what reads more than the caller.

A C<RewriteRule> that may meet only some values sets a cookie: C<stopN> if it
refuses or redirects, else C<ruleN>. Such a C<Redirect> answers 451.

=cut
