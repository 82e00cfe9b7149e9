# What `make deb` and `make install` deliver. Run by `make deb-test`.
use v5.36;

use Sezzlee::Daemon qw(free_port);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(apxs out_dir read_file run run_or_die scratch_dir);
use Test::More;

sub check_module ($root, $runner) {
    my $module = $root . apxs('LIBEXECDIR') . '/mod_sezzlee.so';
    is_deeply [run_or_die(qw(nm -D --defined-only), $module) =~ /(\S+)$/mg],
        ['sezzlee_module'], 'one exported symbol';

    my $elf = run_or_die(qw(readelf --wide --segments --dynamic --dyn-syms), $module);
    like $elf, qr/$_/, "hardened: $_"
        for qw(GNU_RELRO BIND_NOW __stack_chk_fail __\w+_chk@);
    unlike $elf, qr/GNU_STACK.*RWE|TEXTREL|RUNPATH/, 'nothing that undoes it';

    local $ENV{SEZZLEE_MODULE} = $module;
    local $ENV{SEZZLEE_RUNNER} = $root . $runner;
    local $ENV{SEZZLEE_DEMO_PORT} = free_port();
    like run_or_die('build/demo'), qr{alice .* 7/8 results.*"value"}s, 'it runs the demo';
    ok index(read_file($module), "\0$runner\0") > 0, '... and knows where its runner is';
    return;
}

subtest 'the package' => sub {
    my ($package) = glob out_dir() . '/libapache2-mod-sezzlee_*.deb';
    my ($runner) = glob out_dir() . '/libapache2-mod-sezzlee-script_*.deb';
    my ($status, $report) = run('lintian', '--fail-on', 'error,warning', $package, $runner);
    is $status, 0, 'lintian finds nothing' or diag $report;

    my $root = scratch_dir();
    run_or_die(qw(dpkg-deb --extract), $_, "$root") for $package, $runner;
    check_module("$root", '/usr/libexec/sezzlee-script');
    unlike run_or_die(qw(dpkg-deb --field), $package, 'Depends'), qr/javascript/, 'the module needs no engine';

    my $available = "$root/etc/apache2/mods-available";
    my $httpd = Sezzlee::Httpd->start(sezzlee => 'none',
        config => read_file("$available/sezzlee.load") =~ s{ (?=/usr/)}{ $root}r . <<~"CONF");
        Include $available/sezzlee.conf
        <Location /mcp>
            SetHandler sezzlee
            SezzleeTool get_root GET / "The home page"
        </Location>
        CONF
    my $info = $httpd->client(version => '2025-11-25')
        ->rpc(initialize => { protocolVersion => '2025-11-25' })->{json}{result}{serverInfo};
    is run_or_die(qw(dpkg-deb --field), $package, 'Version'), "$info->{version}\n",
        "its .load and .conf work, and it has the module's version";
};

subtest 'make install' => sub {
    my $root = scratch_dir();
    run_or_die(qw(make install), "DESTDIR=$root");
    check_module("$root", '/usr/local/libexec/sezzlee-script');
    run_or_die(qw(make uninstall), "DESTDIR=$root");
    unlike run_or_die('find', "$root"), qr/(?:[.]so|[.]load|script)$/m, 'uninstall removes it';
};

done_testing;
