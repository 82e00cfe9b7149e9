# The configurations in conf/recipes do what docs/recipes.md says.
use v5.36;

use MIME::Base64 qw(encode_base64url);
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(basic_auth certificate htpasswd shipped);
use Sezzlee::Httpd ();
use Sezzlee::Services qw(php_fpm slapd);
use Sezzlee::Util qw(read_file run_or_die scratch_dir to_json write_file);
use Test::More;

my @ORDERS = qw(add_order_note create_order get_order);
my @OTHERS = qw(get_order_receipt list_my_orders list_products ping summarize_my_orders);
my @ALL = (@ORDERS, @OTHERS, 'orders_audit');
my @ORDER = (create_order => { product => 'ink', quantity => 1 });

my $backend = Sezzlee::Backend->start;
my @PROXIED = ('http://127.0.0.1:8000' => $backend->url);

sub start_recipe ($name, $replacements, %options) {
    my %recipe = shipped("recipes/$name.conf", '/etc/apache2' => '${ROOT}', @{$replacements});
    return Sezzlee::Httpd->start(%options, %recipe,
        config => $recipe{config} . ($options{config} // ''),
        expect => [qr/AH0163[01]/, @{ $options{expect} // [] }],
        files => { 'openapi.yaml' => read_file('conf/demo/openapi.yaml'),
            'api.htpasswd' => htpasswd(qw(alice bob carol)), %{ $options{files} // {} } });
}

sub sees ($client, $tools, $name, $decision = 'allow') {
    return is_deeply $client->visible, { map { $_ => $decision } @{$tools} }, $name;
}

sub users ($httpd) {
    return map { $httpd->client(headers => { basic_auth($_) }) } qw(alice bob carol);
}

# An issuer's RSA key: its key set, and a function that signs tokens with it.
sub issuer () {
    my $dir = scratch_dir();
    run_or_die(qw(openssl genrsa -out), "$dir/key", 2048);
    my ($modulus) = run_or_die(qw(openssl rsa -noout -modulus -in), "$dir/key") =~ /=(\w+)/;
    my $key = { kty => 'RSA', kid => '1', e => 'AQAB', n => encode_base64url(pack 'H*', $modulus) };
    return { keys => [$key] }, sub (%claims) {
        my $signed = join '.', map { encode_base64url(to_json($_)) }
            { alg => 'RS256', kid => '1' }, { exp => time + 600, %claims };
        return "$signed." . encode_base64url(run_or_die(qw(openssl dgst -sha256 -sign),
            "$dir/key", write_file("$dir/signed", $signed)));
    };
}

subtest 'JWT scopes' => sub {
    my ($keys, $sign) = issuer();
    my $tls = certificate('localhost');
    my $issuer = Sezzlee::Httpd->start(sezzlee => 'none', modules => ['ssl'],
        files => { 'htdocs/jwks' => $keys },
        config => "SSLEngine on\nSSLCertificateFile $tls->{cert}\n");
    my $httpd = start_recipe('jwt-scopes',
        [@PROXIED, 'id.example.com/jwks' => '127.0.0.1:' . $issuer->port . '/jwks'],
        expect => [qr/Resource Server functionality is deprecated/],
        config => "OIDCCABundlePath $tls->{ca}\n");
    my $holder = sub (%claims) {
        return $httpd->client(headers => { Authorization => 'Bearer ' . $sign->(sub => 'alice',
            iss => 'https://id.example.com', aud => 'https://shop.example.com/mcp', %claims) });
    };

    my $reader = $holder->(scope => 'openid orders.read');
    sees $reader, [@OTHERS, qw(orders_audit get_order)], 'orders.read shows reading';
    is $reader->invoke(get_order => { id => 1 })->{status}, 200, '... and allows it';
    my $passed = ($backend->requests)[-1]{headers};
    is_deeply [$passed->{oidc_claim_sub}, grep { $passed->{$_} =~ /eyJ/ } keys %{$passed}], ['alice'],
        'the backend learns who calls, and gets no token';
    is $reader->invoke(@ORDER)->{status}, 403, 'orders.read does not allow writing';
    sees $holder->(scope => 'orders.write'), \@ALL, 'orders.write shows both';
    is $holder->(scope => 'orders.write')->invoke(@ORDER)->{status}, 200, '... and allows it';
    sees $holder->(scope => 'no-orders.read'), [@OTHERS, 'orders_audit'], 'a scope is a whole word';

    for my $claim (qw(aud iss)) {
        my $stranger = $holder->(scope => 'orders.write', $claim => 'https://other.example.com');
        my $refusal = $stranger->rpc('tools/list');
        like "$refusal->{status} $refusal->{headers}{'www-authenticate'}", qr/\A401 .*"invalid_token"/,
            "another $claim is refused at /mcp";
        is $stranger->get($_)->{status}, 403, "... and at $_" for qw(/api/ping /api/orders/1);
    }
    like $httpd->client->rpc('tools/list')->{headers}{'www-authenticate'},
        qr/resource_metadata=/, 'a client without a token is told where to sign in';
};

subtest 'PHP with .htaccess' => sub {
    my $fpm = php_fpm();
    my $site = scratch_dir();
    my %htaccess = shipped('recipes/php-htaccess.htaccess', '/etc/apache2' => "$site");
    write_file("$site/shop/.htaccess", $htaccess{config});
    write_file("$site/api.htpasswd", htpasswd(qw(alice bob carol)));
    write_file("$site/api.groups", "admins: carol\n");
    write_file("$site/shop/index.php", <<~'PHP');
        <?php
        header('Content-Type: application/json');
        echo json_encode([$_SERVER['REMOTE_USER'], $_SERVER['REQUEST_URI'],
            json_decode(file_get_contents('php://input'))]);
        PHP
    my $httpd = start_recipe('php-htaccess', ['/var/www' => "$site",
        'unix:/run/php/php-fpm.sock|fcgi://localhost' => 'fcgi://127.0.0.1:' . $fpm->port],
        expect => [qr/AH01666/]);
    my ($alice, undef, $carol) = users($httpd);

    sees $httpd->client, [], 'a stranger sees nothing';
    sees $alice, [@ORDERS, @OTHERS], 'a user sees all but /api/admin';
    sees $carol, \@ALL, 'an administrator sees everything';
    is_deeply $alice->invoke(@ORDER)->{body}, ['alice', '/api/orders', $ORDER[1]],
        'the front controller gets the user, the URL and the body';
    is $alice->invoke('orders_audit')->{status}, 403, 'a user is refused /api/admin';
    is $alice->get('/index.php/api/admin/audit')->{status}, 403, '... by its other URL too';
    is $carol->invoke('orders_audit')->{status}, 200, 'an administrator is not';
};

subtest 'LDAP groups' => sub {
    my %members = (sales => 'alice', admins => 'carol');
    my $ldap = slapd(join '', (map { <<~"USER" } qw(alice bob carol)), map { <<~"GROUP" } keys %members);
        dn: uid=$_,dc=example,dc=org
        objectClass: inetOrgPerson
        cn: $_
        sn: $_
        userPassword: $_-password

        USER
        dn: cn=$_,dc=example,dc=org
        objectClass: groupOfNames
        member: uid=$members{$_},dc=example,dc=org

        GROUP
    my $httpd = start_recipe('ldap-groups',
        [@PROXIED, 'ldaps://ldap.example.org' => 'ldap://127.0.0.1:' . $ldap->port]);
    my ($alice, $bob, $carol) = users($httpd);

    sees $alice, [@OTHERS, @ORDERS], 'sales sees the orders';
    sees $bob, \@OTHERS, 'a user in no group sees the rest';
    sees $carol, [@OTHERS, 'orders_audit'], 'admins see the audit';
    is $alice->invoke(@ORDER)->{status}, 200, 'sales may order';
    is $bob->invoke(@ORDER)->{status}, 403, 'bob may not';
};

subtest 'client certificates' => sub {
    my $httpd = start_recipe('client-certificates', [@PROXIED, '*:443' => '*:${PORT}'],
        expect => [qr/\[ssl:error\]/],
        files => { 'clients-ca.crt' => read_file(certificate()->{ca}),
            'shop.pem' => read_file(certificate('shop.example.com')->{cert}) });
    my ($alice, $carol, $nobody) = map {
        $httpd->client(host => 'shop.example.com', tls => certificate($_))
    } 'alice', 'carol', undef;

    sees $alice, [@ORDERS, @OTHERS], 'alice sees all but /api/admin';
    sees $carol, \@ALL, 'carol sees everything';
    is $alice->invoke('orders_audit')->{status}, 403, 'alice is refused';
    is $carol->invoke('orders_audit')->{status}, 200, 'carol is not';
    is $nobody->rpc('tools/list')->{status}, 0, 'without a certificate there is no answer';
};

subtest 'a backend that authenticates' => sub {
    my $guarded = Sezzlee::Backend->start('*' => sub ($request, $) {
        return [($request->{headers}{authorization} // '') eq 'Token right' ? 200 : 401, {}, {}];
    });
    my $httpd = start_recipe('backend-auth', [$PROXIED[0] => $guarded->url]);
    my ($right, $wrong) = map {
        $httpd->client(headers => { Authorization => "Token $_" })
    } qw(right wrong);

    sees $httpd->client, ['ping'], 'without credentials, only the open route', 'unknown';
    sees $wrong, \@ALL, 'with any, everything, as uncertain', 'unknown';
    is $right->invoke(@ORDER)->{status}, 200, 'the backend gets the credentials';
    is $wrong->invoke(@ORDER)->{error}, 'unauthenticated', '... and has the last word';
};

subtest 'read-only agents' => sub {
    my $httpd = start_recipe('read-only-agents', \@PROXIED);
    my ($alice) = users($httpd);

    sees $alice, [grep { $_ ne 'create_order' } @ALL], 'the agent sees no other write';
    is $alice->invoke(get_order => { id => 1 })->{status}, 200, 'it may read';
    is $alice->invoke(add_order_note => { id => 1, text => 'a' })->{status}, 200, '... and add a note';
    is $alice->invoke(@ORDER)->{status}, 403, '... but not order';
    is $alice->request(POST => '/api/orders', json => {})->{status}, 200, 'alice herself may';
    is $httpd->client->get('/api/ping')->{status}, 401, 'a stranger still may not read';
};

subtest 'a proxy in front' => sub {
    my $node = start_recipe('several-nodes',
        [@PROXIED, 'SezzleeStore redis' => '# ', '10.0.0.10' => '127.0.0.1', '192.0.2.0/24' => '127.0.0.2']);
    my %balancer = shipped('recipes/several-nodes-balancer.conf',
        'http://10.0.0.11:80' => $node->url, 'BalancerMember http://10.0.0.12:80' => '');
    my $front = Sezzlee::Httpd->start(%balancer, sezzlee => 'none', expect => [qr/AH01630/],
        config => "$balancer{config}<Location /api/ping>\nRequire all denied\n</Location>\n");
    my ($inside, $outside) = map { $front->client(from => "127.0.0.$_", headers => { basic_auth('alice') }) } 2, 3;

    is $inside->get('/api/ping')->{status}, 403, "the balancer's rule binds a request";
    is $inside->invoke('ping')->{status}, 200, '... but does not see a call';
    is $outside->invoke('orders_audit')->{error}, 'forbidden', "the node's rule does";
    is $inside->invoke('orders_audit')->{status}, 200, "... by the caller's own address";
};

done_testing;
