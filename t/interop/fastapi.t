# The FastAPI recipe and sezzlee-sync, across deploys of a real FastAPI service.
use v5.36;

use Applications qw(fastapi served);
use POSIX ();
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(bearer shipped);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(from_json read_file run source_dir wait_until);
use Test::More;

my $shop = fastapi();
my $url = 'http://127.0.0.1:' . $shop->port . '/openapi.json';
my $httpd = Sezzlee::Httpd->new(
    shipped('recipes/fastapi.conf', ':8000' => ':' . $shop->port, '/etc/apache2' => '${ROOT}'));
my $file = $httpd->path('shop.json');
my $HTTPD = join ' ', Sezzlee::Httpd::binary(), '-d', $httpd->path, '-f', $httpd->path('httpd.conf');

sub sync ($from, $to = $file, @environment) {
    my ($status, $output) = run('env', '-i', "PATH=$ENV{PATH}", "SEZZLEE_SYNC_HTTPD=$HTTPD", @environment,
        source_dir() . '/support/sezzlee-sync', $from, $to);
    return ($status >> 8) . " $output";
}

sub alice () { return $httpd->client(headers => { bearer('key', sub => 'alice', scope => 'orders.read orders.write') }) }

sub starts () { return scalar(() = $httpd->error_log =~ /resuming normal/g) }

like sync($url, $file, 'SEZZLEE_SYNC_RELOAD=true'), qr/\A0 .*is updated/, 'the first document';
$httpd->start;
is_deeply alice()->invoke(get_order => { id => 1 })->{body}{customer}, { name => 'alice' }, 'a call, redacted';
is alice()->invoke(upload_receipt => { id => 1, file => { name => 'a.txt', text => 'paid' } })->{body}{bytes}, 4,
    'an upload';
is alice()->invoke('purge_orders')->{error}, 'unknown_tool', 'an excluded operation';
is sync($url), '0 ', 'an unchanged document';

subtest 'a bad document is never taken' => sub {
    my ($good, $inode) = (read_file($file), (stat $file)[1]);
    my %paths = %{ from_json($good)->{paths} };
    delete $paths{'/admin/purge'};
    my %answers = (
        '/down' => [502, {}, 'Bad Gateway'],
        '/login' => [200, {}, '<html>Sign in</html>'],
        '/moved' => [302, { Location => '/login' }, ''],
        '/half' => [200, {}, substr $good, 0, 500],
        '/empty' => [200, {}, { %{ from_json($good) }, paths => {} }],
        '/stale-rule' => [200, {}, { %{ from_json($good) }, paths => \%paths }],
    );
    my $broken = Sezzlee::Backend->start(%answers);

    like sync($broken->url($_)), qr/\A1 .*sezzlee-sync: /s, $_ for sort keys %answers;
    like sync($url, $httpd->path('other.json')), qr/\A1 .*no SezzleeOpenAPI line names/, 'a file that is not in use';
    is_deeply [(stat $file)[1], read_file($file), glob $httpd->path('*.json*')], [$inode, $good, $file],
        'the file was never touched, and no other is left';
    is starts(), 1, 'httpd was not restarted';
};

subtest 'a deploy' => sub {
    $shop->stop;
    $shop = fastapi(port => $shop->port, release => 2);
    like sync($url, $file, 'SEZZLEE_SYNC_RELOAD=false'), qr/\A1 .*did not restart/, 'a restart that fails';

    my @callers = map {
        fork or do {
            my $failures = 0;
            $failures += !eval { alice()->invoke('list_products')->{status} == 200 } until -e $httpd->path('done');
            POSIX::_exit($failures ? 1 : 0);
        }
    } 1, 2;
    $httpd->access_log(qr/list_products/, 2);
    like sync($url), qr/\A0 .*is updated/s, '... is tried again';
    ok wait_until(sub { alice()->visible->{list_coupons} }), 'the new operation is a tool';
    ok wait_until(sub { !alice()->visible->{get_catalog} }), 'the old one is gone';
    $httpd->put(done => '');
    is scalar(grep { waitpid $_, 0; $? } @callers), 0, 'no call was lost';
    is read_file($file), served($shop, '/openapi.json'), 'the file is what the service has';
};

done_testing;
