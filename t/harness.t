# The test library itself: a server's faults must fail the test that saw them.
use v5.36;

use Sezzlee::Backend ();
use Sezzlee::Httpd ();
use Sezzlee::Util qw(run source_dir);
use Test::More;

sub script ($code) {
    return run($^X, '-I' . source_dir() . '/t/lib', '-MSezzlee::Httpd', '-E', <<~"PERL");
        my \$httpd = Sezzlee::Httpd->start(sezzlee => 'none',
            config => "<Location /no>\\nRequire all denied\\n</Location>\\n");
        say \$httpd->pid;
        $code
        PERL
}

my ($status, $output) = script('$httpd->client->get("/no")');
ok $status, 'an error in the log fails the script';
like $output, qr/AH01630/, '... and is shown';

($status) = script('$httpd->expect(qr/AH01630/)->client->get("/no")');
is $status, 0, 'unless it was expected';

($status, $output) = script(<<~'PERL');
    Sezzlee::Util::wait_until(sub { $httpd->children });
    kill ABRT => ($httpd->children)[0];
    Sezzlee::Util::wait_until(sub { $httpd->error_log =~ /exit signal/ });
    PERL
ok $status, 'a crashed child fails the script';
like $output, qr/exit signal Abort/, '... and is shown';

($status, $output) = script('die "gave up"');
my ($pid) = $output =~ /^(\d+)$/m;
ok $pid && !kill(0, $pid), 'a script that dies leaves no server';

my $backend = Sezzlee::Backend->start;
my $httpd = Sezzlee::Httpd->start(sezzlee => 'none',
    modules => [qw(proxy proxy_http)],
    config => 'ProxyPass /old/ ' . $backend->url('/'));
is $httpd->client->request(PUT => '/old/a?b', body => 'c')->{json}{body}, 'c',
    'the backend echoes';
$httpd->configure('ProxyPass /new/ ' . $backend->url('/'))->graceful;
$httpd->client->get('/new/d');
is_deeply [map { $_->{target} } $backend->requests], ['/a?b', '/d'],
    'a graceful restart reads the new configuration';

done_testing;
