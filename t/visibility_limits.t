# A search keeps to its deadline, shares its work, and cannot starve on mod_dbd.
use v5.36;

use Sezzlee::Fixtures qw(basic_auth endpoint htpasswd test_module);
use Sezzlee::Httpd ();
use Sezzlee::Load qw(in_parallel);
use Sezzlee::Util qw(read_file run_or_die scratch_dir write_file);
use Test::More;

my $scratch = scratch_dir();
my $uses = "$scratch/uses";
my $ONE_CHILD = "ServerLimit 1\nStartServers 1\nThreadsPerChild 25\nMaxRequestWorkers 25\nMinSpareThreads 1\n";

# Tool tN has the rules that `rules_of` gives for N.
sub routes ($count, $rules_of, @endpoint) {
    return join '', (map {"<Location /t$_/>\n@{[$rules_of->($_)]}\n</Location>\n"} 1 .. $count),
        endpoint('/mcp', @endpoint, map {qq{SezzleeTool t$_ GET /t$_/{id} "A tool"}} 1 .. $count);
}

# Each line is asked apart, and takes 100 ms.
sub slow_site ($count, @endpoint) {
    chmod 0666, write_file($uses, '');
    return Sezzlee::Httpd->start(mpm => 'event', modules => [test_module('guards')], env => { GUARDS_LOG => $uses },
        config => "${ONE_CHILD}SezzleeGuard slow caller\n"
            . routes($count, sub ($n) {"Require slow $n"}, 'Require all granted', @endpoint));
}

sub asked () { return scalar(() = read_file($uses) =~ /^enter /mg) }

subtest 'the deadline' => sub {
    my $httpd = slow_site(40, 'SezzleeTimeout 1');
    my $client = $httpd->client;
    my @decisions = values %{ $client->visible };
    my $asked = asked();
    is scalar @decisions, 40, 'every tool is listed';
    cmp_ok $asked, '<=', 10, 'no line is asked after it';
    is scalar(grep { $_ eq 'allow' } @decisions), $asked, 'the rest are unknown';
    $client->visible;
    cmp_ok asked(), '>', $asked, 'for that search alone';
};

subtest 'concurrent searches' => sub {
    my $httpd = slow_site(10, 'SezzleeVisibilityCache 600');
    my @totals = in_parallel(8, sub ($) { scalar grep { $_ eq 'allow' } values %{ $httpd->client->visible } });
    is_deeply \@totals, [(10) x 8], 'all get the whole answer';
    is asked(), 10, 'from one evaluation';
    $httpd->client(headers => { 'X-Team' => 'red' })->visible;
    is asked(), 20, 'which another caller does not share';
};

subtest 'more queries than mod_dbd has connections' => sub {
    my ($hash) = htpasswd('alice') =~ /:(.*)/;
    run_or_die('sqlite3', "$scratch/users.db", "CREATE TABLE u(name, hash); INSERT INTO u VALUES('alice', '$hash');");
    my $rules_of = sub ($n) {
        return join "\n", 'AuthType Basic', 'AuthName x', 'AuthBasicProvider dbd',
            qq{AuthDBDUserPWQuery "SELECT hash FROM u WHERE name = %s AND $n = $n"},
            qq{AuthzDBDQuery "SELECT 'g$n' FROM u WHERE name = %s"}, "Require dbd-group g$n";
    };
    my $httpd = Sezzlee::Httpd->start(mpm => 'event', modules => [qw(auth_basic dbd authn_dbd authz_dbd)],
        expect => [qr/AH01617/],
        config => "${ONE_CHILD}DBDriver sqlite3\nDBDParams $scratch/users.db\nSezzleeGuard dbd-group caller\n"
            . routes(12, $rules_of, 'Require all granted', 'SezzleeVisibilityCache 0'));
    my @totals = in_parallel(12, sub ($n) {
        my @password = $n % 2 ? () : "wrong-$n";
        return $httpd->client(timeout => 30, headers => { basic_auth('alice', @password) })->search->{total};
    });
    is_deeply \@totals, [(12, 0) x 6], 'every search ends';
};

subtest 'many sections that cover only some values' => sub {
    my $unanchored = join '', map {"<LocationMatch /secret$_\$>\nRequire ip 127.0.0.$_\n</LocationMatch>\n"} 2 .. 120;
    my $httpd = Sezzlee::Httpd->start(config => routes(2, sub ($n) {"Require ip 127.0.0.$n"}, 'Require all granted')
        . $unanchored);
    is_deeply $httpd->client->visible, { t1 => 'unknown' }, 'a caller whom only the route admits';
    is_deeply $httpd->client(from => '127.0.0.77')->visible, { t1 => 'unknown', t2 => 'unknown' },
        'one whom only one of them admits';
    is_deeply $httpd->client(from => '127.0.0.200')->visible, {}, 'one whom none admits';

    $httpd = Sezzlee::Httpd->start(config => routes(2, sub ($n) {"Require ip 127.0.0.$n"}, 'Require all granted')
        . join '', map {"<LocationMatch /secret$_\$>\nRequire all denied\n</LocationMatch>\n"} 1 .. 300);
    is_deeply $httpd->client->visible, { t1 => 'unknown' }, 'any number that say the same';

    $httpd = Sezzlee::Httpd->start(modules => ['access_compat'],
        config => routes(2, sub ($n) {"Require ip 127.0.0.$n 127.0.0.77"}, 'Require all granted')
            . join '', map {"<LocationMatch /secret$_\$>\nDeny from 127.0.0.$_\n</LocationMatch>\n"} 2 .. 120);
    is_deeply $httpd->client->visible, { t1 => 'allow' }, 'a caller whom no Deny line names';
    is_deeply $httpd->client(from => '127.0.0.77')->visible, { t1 => 'unknown', t2 => 'unknown' },
        'one whom one of them names';
    $httpd->configure($httpd->{config} . "<LocationMatch /open\$>\nSatisfy Any\n</LocationMatch>\n")->graceful;
    is_deeply $httpd->client->visible, { t1 => 'allow', t2 => 'unknown' }, 'beside one with Satisfy Any';
};

done_testing;
