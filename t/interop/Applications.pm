package Applications;

use v5.36;

use Exporter qw(import);
use Interop qw(command installed);
use Sezzlee::Client ();
use Sezzlee::Daemon qw(free_port);
use Sezzlee::Util qw(out_dir run run_or_die scratch_dir source_dir to_json write_file);

our @EXPORT_OK = qw(fastapi gitea hub_document hub_token jupyterhub postgraphile served);

sub _installed ($path) { return out_dir() . "/applications/$path" }

# With none of the user's settings or proxies.
sub _command ($application, $home, @words) {
    return 'env', '-i', '-C', "$home", "HOME=$home", 'USER=' . getpwuid($>),
        'PYTHONDONTWRITEBYTECODE=1', 'PATH=' . _installed("$application/bin") . ':/usr/bin:/bin',
        @words;
}

sub served ($daemon, $path) {
    return Sezzlee::Client->new(port => $daemon->port)->get($path)->{body};
}

sub gitea (%options) {
    my ($port, $dir) = (free_port(), scratch_dir());
    my $config = write_file("$dir/app.ini", <<~"INI" . ($options{ini} // ''));
        I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
        [server]
        HTTP_ADDR = 127.0.0.1
        HTTP_PORT = $port
        OFFLINE_MODE = true
        DISABLE_SSH = true
        GRACEFUL_HAMMER_TIME = 0s
        [database]
        DB_TYPE = sqlite3
        SQLITE_JOURNAL_MODE = WAL
        [security]
        INSTALL_LOCK = true
        PASSWORD_HASH_ALGO = pbkdf2_v1
        [cron.update_checker]
        ENABLED = false
        [log]
        LEVEL = error
        INI
    my @gitea = _command(gitea => $dir, 'gitea', '-w', "$dir", '-c', $config);
    run_or_die(@gitea, 'migrate');
    run_or_die(@gitea, qw(admin user create --admin --must-change-password=false),
        qw(--username root --password root-password --email root@example.org));
    return Sezzlee::Daemon->start(name => 'gitea', port => $port, dir => $dir,
        command => [@gitea, 'web']);
}

sub hub_document () { return _installed('jupyterhub/rest-api.yml') }

sub hub_token ($user) { return "hub-token-of-$user" }

sub jupyterhub (%options) {
    my ($port, $dir) = (free_port(), scratch_dir());
    my %settings = (url => "http://127.0.0.1:$port", roles => $options{roles} // [],
        admins => $options{admins} // [],
        tokens => { map { $_ => hub_token($_) } map { @{ $options{$_} // [] } } qw(users admins) });
    return Sezzlee::Daemon->start(name => 'jupyterhub', port => $port, dir => $dir, command => [
        _command(python => $dir, 'HUB_SETTINGS=' . to_json(\%settings),
            'jupyterhub', '-f', source_dir() . '/t/interop/jupyterhub_config.py')]);
}

sub fastapi (%options) {
    my ($port, $dir) = ($options{port} // free_port(), scratch_dir());
    return Sezzlee::Daemon->start(name => 'uvicorn', port => $port, dir => $dir, command => [
        _command(python => $dir, 'SHOP_RELEASE=' . ($options{release} // 1),
            qw(uvicorn --host 127.0.0.1 --port), $port,
            '--app-dir', $options{dir} // source_dir() . '/t/interop', $options{app} // 'shop:app')]);
}

# PostgreSQL refuses to run as root.
sub _postgresql ($sql) {
    my ($port, $dir) = (free_port(), scratch_dir());
    my $bin = '/usr/lib/postgresql/15/bin';
    my @as_user = ('env', '-i', '-C', "$dir",
        $> == 0 ? qw(setpriv --reuid=65534 --regid=65534 --clear-groups) : ());
    my @psql = (@as_user, "$bin/psql", qw(-X -h 127.0.0.1 -U postgres -p), $port, '-c');

    chmod 0777, "$dir";
    run_or_die(@as_user, "$bin/initdb", qw(--no-sync --no-locale -E UTF8 -U postgres -D data));
    my $server = Sezzlee::Daemon->start(port => $port, dir => $dir, ready => sub { !(run(@psql, ''))[0] },
        command => [@as_user, "$bin/postgres", qw(-D data -F -h 127.0.0.1 -k), '', '-p', $port]);
    run_or_die(@psql, $sql);
    return $server;
}

sub postgraphile ($sql) {
    my ($database, $port) = (_postgresql($sql), free_port());
    my $server = Sezzlee::Daemon->start(port => $port, command => [command(
        installed('postgraphile/node_modules/.bin/postgraphile'), qw(--host 127.0.0.1 --port), $port,
        '--connection', 'postgres://postgres@127.0.0.1:' . $database->port . '/postgres')]);
    return $server, $database;
}

1;

__END__

=head1 NAME

Applications - private copies of the real applications that C<make applications> installs

=head1 FUNCTIONS

Each application is a L<Sezzlee::Daemon> that listens on 127.0.0.1 at C<< ->port >>.

=over

=item gitea(ini => $more_settings)

Its API is under F</api/v1>, and its document at F</swagger.v1.json>. The
administrator is C<root>, with the password C<root-password>.

=item jupyterhub(users => \@names, admins => \@names, roles => \@load_roles)

Its API is under F</hub/api>, and takes C<Authorization: token TOKEN>.

=item hub_token($user), hub_document

A user's token, and the path of JupyterHub's document.

=item fastapi(release => 1, port => $n, dir => $directory, app => 'shop:app')

F<shop.py>, or another application. Its document is at F</openapi.json>.

=item postgraphile($sql)

A GraphQL service at F</graphql> over the tables that C<$sql> makes, and its
PostgreSQL. C<make interop> installs both.

=item served($application, $path)

The body of a C<GET>.

=back

=cut
