package Sezzlee::Site;

use v5.36;

use Exporter qw(import);
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(htpasswd);
use Sezzlee::Httpd ();
use Test::More;

our @EXPORT_OK = qw(
    $DEBIAN $FRONT_CONTROLLER $IS_MISSING $LOGIN $PROXY answers_are site site_answers
);

## no critic (ProhibitPackageVars)
our $LOGIN = "AuthType Basic\nAuthName test\nAuthUserFile \${ROOT}/users\n";
our $PROXY = "ProxyPass /api/ \${BACKEND}/\n<Location /api>\nRequire all granted\n</Location>\n";
our $IS_MISSING = "RewriteCond %{REQUEST_FILENAME} !-f\nRewriteCond %{REQUEST_FILENAME} !-d\n";
our $FRONT_CONTROLLER = "${IS_MISSING}RewriteRule ^ index.php [L]\n";

our $DEBIAN = <<~'CONF';
    <Directory />
        Options FollowSymLinks
        AllowOverride None
        Require all denied
    </Directory>
    <Directory ${ROOT}/htdocs/>
        Options Indexes FollowSymLinks
        AllowOverride All
        Require all granted
    </Directory>
    <FilesMatch "^\.ht">
        Require all denied
    </FilesMatch>
    DirectoryIndex index.html index.cgi index.pl index.php index.xhtml index.htm
    <FilesMatch ".+\.ph(?:ar|p|tml)$">
        <If "-f %{REQUEST_FILENAME}">
            SetHandler proxy:${BACKEND}
        </If>
    </FilesMatch>
    <FilesMatch "^\.ph(?:ar|p|ps|tml)$">
        Require all denied
    </FilesMatch>
    CONF

sub name_of ($route) { return lc $route =~ s/\W+/_/gr =~ s/_\z//r }

sub site ($config, $routes, %options) {
    state $backend = Sezzlee::Backend->start;
    my $tools = join '', map { qq{SezzleeTool @{[name_of($_)]} $_ "A tool"\n} } @{$routes};
    return Sezzlee::Httpd->start(%options,
        modules => [@{ $options{first_modules} // [] }, qw(auth_basic authn_file alias dir mime proxy proxy_http rewrite
            headers setenvif), @{ $options{modules} // [] }],
        define => { BACKEND => $backend->url },
        files => { users => htpasswd(qw(alice bob)), %{ $options{files} // {} } },
        expect => [qr/AH016(?:17|18|29|30|31)/, @{ $options{expect} // [] }],
        config => "$config\n<Location /mcp>\nSetHandler sezzlee\n"
            . ($options{login} // 'Require all granted') . "\n" . ($options{endpoint} // '') . "\n$tools</Location>\n");
}

sub answers_are ($httpd, $headers, $wanted, $name, %client) {
    my $client = $httpd->client(headers => $headers, %client);
    my $seen = $client->visible;
    my %got;
    for my $route (keys %{$wanted}) {
        my $call = $client->invoke(name_of($route), $route =~ /[{]id/ ? { id => 7 } : {});
        $got{$route} = ($seen->{ name_of($route) } // 'deny') . " $call->{status}";
    }
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    return is_deeply \%got, $wanted, $name;
}

sub site_answers ($name, $config, $wanted, %options) {
    my $httpd = site($config, [sort keys %{$wanted}], %options);
    answers_are($httpd, $options{headers} // {}, $wanted, $name);
    return $httpd;
}

1;

__END__

=head1 NAME

Sezzlee::Site - each decision of a site beside the status of a real call

=head1 SYNOPSIS

    site_answers('a closed route', "$PROXY<Location /api/b>\nRequire all denied\n</Location>",
        { 'GET /api/a/{id}' => 'allow 200', 'GET /api/b' => 'deny 403' });

=head1 DESCRIPTION

C<site($config, \@routes, %options)> starts a L<Sezzlee::Httpd> with a tool for
each route. Further options are C<endpoint> and C<login>, which are lines of the
endpoint, and C<first_modules>. C<answers_are($httpd, \%headers, \%wanted, $name)>
is one test; a call's C<id> is 7. C<site_answers> does both, and takes C<headers>.
The variables are pieces of configuration.

=cut
