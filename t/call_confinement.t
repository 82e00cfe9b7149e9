# Whatever its arguments, a call keeps its method, host, route and headers, and
# a filled argument keeps its value. SEZZLEE_ROUNDS makes a longer run.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(openapi);
use Sezzlee::Httpd ();
use Sezzlee::Services qw(php_fpm);
use Sezzlee::Util qw(pick to_json);
use Test::More;

my $ROUNDS = $ENV{SEZZLEE_ROUNDS} // 400;
srand 4;

my @PIECES = ('a', 'b7', '.', '..', '/', '\\', ';', '?', '#', '&', '=', ',', '%', '+', ' ',
    '@', ':', '"', '{id}', '%2e', '%2F', '%5c', '%00', '%0d%0a', "\t", "\r", "\n", "\0",
    "\x7F", "\x{E9}", "\x{FF0F}", "\x{2028}", '../../admin', '//other.test/',
    'http://other.test/', " HTTP/1.1\r\nHost: other.test\r\n\r\n", "\r\nX-Added: 1");

sub text () { return join '', map { pick(@PIECES) } 0 .. rand 3 }

sub value () {
    return pick(text(), text(), [text(), text()], { text() => text() });
}

sub parameter ($name, $in, @more) {
    return { name => $name, in => $in, required => $in eq 'path' ? \1 : \0,
        schema => {}, @more };
}

sub route_document () {
    my %paths;
    for my $prefix (qw(api nocanon)) {
        for my $style (qw(simple label matrix)) {
            $paths{"/$prefix/$style/{id}/end"}{put} = {
                operationId => "${prefix}_$style",
                parameters => [
                    parameter('id', 'path', style => $style, explode => \1),
                    parameter('q', 'query'),
                    parameter('url', 'query', allowReserved => \1),
                    parameter('X-Note', 'header'),
                    parameter('theme', 'cookie'),
                ],
                requestBody => { content => { 'text/plain' => {} } },
            };
        }
    }
    return openapi(%paths);
}

# What is wrong with the request that reached the backend, if anything.
sub breach ($request, $style, $arguments) {
    my ($segment) = $request->{path} =~ m{\A/$style/([^/\\]+)/end\z} or return 'route';
    my @added = grep { !/\A(?:x-note|cookie|content-type|content-length|accept|host)\z/ }
        grep { !/\A(?:connection|sezzlee-hop|x-forwarded-\w+)\z/ } keys %{ $request->{headers} };
    utf8::encode(my $body = $arguments->{body} // '');
    return 'dot segment' if $segment =~ s/%(\w\w)/chr hex $1/ger =~ m{(?:\A|[/\\;])[.][.]?(?:[/\\;]|\z)};
    return 'method' if $request->{method} ne 'PUT';
    return 'host' if $request->{headers}{'x-forwarded-host'} ne 'shop.test';
    return "header @added" if @added;
    return 'body' if $request->{body} ne $body;
    return 'cookie' if !ref $arguments->{theme} && ($request->{headers}{cookie} // '') =~ /;/;
    return;
}

for my $setting (qw(Off On NoDecode)) {
    my $backend = Sezzlee::Backend->start;
    my $httpd = Sezzlee::Httpd->start(
        modules => [qw(proxy proxy_http)],
        define => { BACKEND => $backend->url, SETTING => $setting },
        files => { 'api.json' => route_document() },
        config => <<~'CONF');
        <VirtualHost *>
            ServerName other.test
            ProxyPass / ${BACKEND}/other/
        </VirtualHost>
        <VirtualHost *>
            ServerName shop.test
            AllowEncodedSlashes ${SETTING}
            ProxyPass /api/ ${BACKEND}/
            ProxyPass /nocanon/ ${BACKEND}/ nocanon
            ProxyPass / ${BACKEND}/elsewhere/
            <Location /mcp>
                SetHandler sezzlee
                SezzleeOpenAPI api.json
            </Location>
        </VirtualHost>
        CONF
    my $client = $httpd->client(host => 'shop.test');
    my ($arrived, @breaches) = (0);

    for (1 .. $ROUNDS) {
        my $style = pick(qw(simple label matrix));
        my %arguments = (id => 'x', pick(qw(id id id q url X-Note theme)) => value(),
            rand > 0.8 ? (body => text()) : ());
        my $answer = $client->invoke(pick(qw(api nocanon)) . "_$style", \%arguments);
        next if $answer->{error};
        $arrived++;
        push @breaches, map { "$_: " . to_json(\%arguments) }
            breach($answer->{body}, $style, \%arguments);
    }
    is_deeply \@breaches, [], "AllowEncodedSlashes $setting: no call strays";
    cmp_ok $arrived, '>', $ROUNDS / 4, '... and many arrive';
    is scalar($backend->requests), $arrived, '... and nothing else does';

    like $client->invoke(api_simple => { id => 'a/b' })->{message},
        qr/SezzleeArgument api_simple id allow=segments/, '... a slash is refused';
}

# PHP is the most forgiving reader of names.
sub spelling () {
    my @separators = ('_', '_', '.', ' ', '[', '-', '\\_', '%5F');
    return pick('', '', '', ' ', '[', 'x"; name="', 'x&', 'x; ')
        . pick('tenant', 'tenant', 'Tenant', 'ten\\ant', 'other') . pick(@separators) . 'id'
        . pick('', '', '', '[]', '[a]', "\0", '=', '\\', ']');
}

sub php_operation ($name, $type) {
    return { operationId => $name,
        parameters => [map { parameter(@{$_}) } ['tenant_id', 'query'], ['q', 'query'], ['c', 'cookie']],
        requestBody => { content => { $type => { schema => { type => 'object' } } } } };
}

my $php = php_fpm();
my $httpd = Sezzlee::Httpd->start(
    modules => [qw(proxy proxy_fcgi)],
    define => { PHP => $php->port },
    files => {
        'htdocs/a.php' => '<?php header("Content-Type: application/json");'
            . ' echo json_encode(array_merge($_GET, $_POST, $_COOKIE)["tenant_id"] ?? null);',
        'api.json' => openapi(
            '/a.php/form' => { post => php_operation(form => 'application/x-www-form-urlencoded') },
            '/a.php/parts' => { post => php_operation(parts => 'multipart/form-data') }),
    },
    config => <<~'CONF');
    <Files a.php>
        SetHandler proxy:fcgi://127.0.0.1:${PHP}
    </Files>
    <Location /mcp>
        SetHandler sezzlee
        SezzleeOpenAPI api.json
        SezzleeArgument * tenant_id fill=%{HTTP:X-Tenant}
    </Location>
    CONF
my $client = $httpd->client(headers => { 'X-Tenant' => 'acme' });
my ($arrived, @overrides) = (0);
for (1 .. $ROUNDS) {
    my $arguments = { pick(qw(q c body body)) => { spelling() => 'evil' } };
    my $answer = $client->invoke(pick(qw(form parts)), $arguments);
    next if $answer->{error};
    $arrived++;
    push @overrides, $arguments if to_json($answer->{body}) ne '"acme"';
}
is_deeply \@overrides, [], 'PHP reads the filled value, whatever else is sent';
cmp_ok $arrived, '>', $ROUNDS / 10, '... and many calls arrive';

my $before = $httpd->access_log(qr/a[.]php/, $arrived);
is $httpd->client->invoke('form')->{error}, 'internal_error', 'an empty fill refuses the call';
is scalar($httpd->access_log(qr/a[.]php/)), $before, '... before it is sent';

done_testing;
