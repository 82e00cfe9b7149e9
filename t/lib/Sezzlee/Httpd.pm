package Sezzlee::Httpd;

use v5.36;

use Carp qw(croak);
use File::Basename qw(basename);
use List::Util qw(any first uniq);
use Scalar::Util qw(refaddr weaken);
use Sezzlee::Client ();
use Sezzlee::Daemon qw(free_port release_port);
use Sezzlee::Util qw(
    apxs httpd_is_at_least out_dir read_file run scratch_dir to_json wait_until
    write_file
);

my @BASE_MODULES = qw(
    unixd log_config logio authn_core authz_core authz_host authz_user
);
my $CRASH = qr/Sanitizer|runtime error:|exit signal|seg fault|AH00050/;
my $SERIOUS = qr/\A\[[^]]*\] \[\w*:(?:warn|error|crit|alert|emerg)\]/;
# mod_ssl, on an older libssl and on a missing session cache. Most tests
# need no Require line on their endpoint.
my $HARMLESS = qr/AH01882|AH01873|SZ0150/;
my $STARTED = qr/resuming normal operations/;

my (%running, $failed);

sub binary () { return apxs('SBINDIR') . '/' . apxs('TARGET') }

sub module_file () {
    return $ENV{SEZZLEE_MODULE} // out_dir() . '/mod_sezzlee.so';
}

sub runner_file () {
    return $ENV{SEZZLEE_RUNNER} // out_dir() . '/sezzlee-script';
}

sub new ($class, %options) {
    my $self = bless { mpm => $ENV{SEZZLEE_MPM} // 'event', sezzlee => 'last',
        config => '', %options, dir => scratch_dir(), owner => $$,
        expect => [@{ $options{expect} // [] }] }, $class;
    $self->{port_of} = { map { $_ => free_port() } @{ $self->{ports} // [] } };
    $self->{port} //= free_port();
    for my $name (qw(htdocs logs run tmp)) {
        mkdir $self->path($name) or croak "cannot make $name: $!";
        chmod $name =~ /run|tmp/ ? oct 1777 : oct 755, $self->path($name);
    }
    my %files = ('logs/error.log' => '', 'logs/access.log' => '',
        'mime.types' => "application/json json\ntext/html html\ntext/plain txt\n",
        %{ $self->{files} // {} });
    $self->put($_, $files{$_}) for keys %files;
    chmod oct 755, $self->put('sezzlee-script', read_file(runner_file())) if $self->{scripts};
    return $self->configure($self->{config});
}

sub path ($self, $name = undef) { return join '/', $self->{dir}, $name // () }

sub port ($self, $name = undef) {
    return defined $name ? $self->{port_of}{$name} : $self->{port};
}

sub url ($self, $path = '') { return "http://127.0.0.1:$self->{port}$path" }

sub pid ($self) { return $self->{daemon}->pid }

sub children ($self) {
    my $pid = $self->pid;
    return split ' ', read_file("/proc/$pid/task/$pid/children");
}

# A child may have ended since it was listed.
sub kilobytes ($self, $measure) {
    return map { (eval { read_file("/proc/$_/status") } // '') =~ /^$measure:\s+(\d+)/m }
        $self->pid, $self->children;
}

sub client ($self, %options) {
    return Sezzlee::Client->new(port => $self->{port}, %options);
}

sub put ($self, $name, $content) {
    return write_file($self->path($name),
        ref $content ? to_json($content) : $content);
}

sub _load_line ($module) {
    state $built_in = (run(binary(), '-l'))[1];
    return if $built_in =~ /\bmod_\Q$module\E[.]c/;
    return qq{LoadModule sezzlee_module "@{[module_file()]}"\n}
        if $module eq 'sezzlee';
    my $name = basename($module) =~ s/\Amod_|[.]so\z//gr;
    my $pattern = $name eq 'php' ? 'libphp*.so' : "mod_$name.so";
    my $file = $module =~ m{/} ? $module : first { -e }
        glob "'" . apxs('LIBEXECDIR') . "'/$pattern";
    croak "httpd has no $pattern; `make test` installs it" if !$file;
    return qq{LoadModule ${name}_module "$file"\n};
}

sub _preamble ($self) {
    my @modules = ("mpm_$self->{mpm}", @BASE_MODULES, @{ $self->{modules} // [] });
    unshift @modules, 'sezzlee' if $self->{sezzlee} eq 'first';
    push @modules, 'sezzlee' if $self->{sezzlee} eq 'last';
    my %define = (ROOT => $self->path, PORT => $self->{port},
        (map { ("PORT_$_" => $self->port($_)) } keys %{ $self->{port_of} }),
        %{ $self->{define} // {} });
    return join '', (map { _load_line($_) } uniq @modules),
        (map { qq{Define $_ "$define{$_}"\n} } sort keys %define),
        (map { "Listen 127.0.0.1:$_\n" } $self->{port}, values %{ $self->{port_of} }),
        ($> == 0 ? "User #65534\nGroup #65534\n" : ()),
        ($self->{scripts} ? "SezzleeScriptRunner sezzlee-script\n" : ()),
        ($self->{access_log} // 1 ? "CustomLog logs/access.log calls\n" : ()),
        <<~'CONF';
        ServerName localhost
        DefaultRuntimeDir ${ROOT}/run
        PidFile ${ROOT}/run/httpd.pid
        Mutex default
        DocumentRoot ${ROOT}/htdocs
        ErrorLog logs/error.log
        LogFormat "%a %u \"%r\" %>s %b %{sezzlee-tool}n %{sezzlee-probe}n" calls
        MaxKeepAliveRequests 0
        KeepAliveTimeout 60
        <IfModule !mpm_prefork_module>
            StartServers 2
            MinSpareThreads 25
        </IfModule>
        <IfModule mime_module>
            TypesConfig mime.types
        </IfModule>
        <IfModule cgid_module>
            ScriptSock ${ROOT}/run/cgid
        </IfModule>
        Include test.conf
        CONF
}

sub configure ($self, $config) {
    $self->put('httpd.conf', $self->_preamble);
    $self->put('test.conf', $config);
    return $self;
}

sub _command ($self, @arguments) {
    my %env = (LD_PRELOAD => $ENV{SEZZLEE_PRELOAD}, %{ $self->{env} // {} });

    # mod_php loads its extensions in a way that the sanitizers cannot follow.
    $env{PHP_INI_SCAN_DIR} = '/nonexistent' if $env{LD_PRELOAD};
    return 'env', (map { "$_=$env{$_}" } grep { $env{$_} } sort keys %env),
        @{ $self->{wrapper} // [] }, binary(), '-d', $self->path,
        '-f', $self->path('httpd.conf'), @arguments;
}

sub check ($self, @arguments) {
    my ($status, $output) = run($self->_command('-t', @arguments));
    croak "httpd -t crashed ($status):\n$output"
        if $status & 127 || $output =~ $CRASH;
    return { ok => $status ? 0 : 1, output => $output };
}

sub _starts ($self) { return scalar(() = $self->error_log =~ /$STARTED/g) }

sub start ($self, %options) {
    $self = $self->new(%options) if !ref $self;
    my ($log, $seen) = ($self->path('logs/error.log'), $self->_starts);
    $self->{daemon} = Sezzlee::Daemon->start(
        command => [$self->_command('-DFOREGROUND')],
        name => 'httpd',
        output => $log,
        ready => sub { $seen < (() = read_file($log) =~ /$STARTED/g) },
    );
    weaken($running{ refaddr $self } = $self);
    return $self;
}

sub _sockets ($pid) {
    return grep { /\Asocket/ } map { readlink // () } glob "/proc/$pid/fd/*";
}

sub graceful ($self) {
    my ($seen, @old) = ($self->_starts, $self->children);
    kill USR1 => $self->pid;
    wait_until(sub { $self->_starts > $seen || !$self->{daemon}->alive }, 120);
    croak "httpd did not restart:\n" . $self->error_log if $self->_starts == $seen;

    # An old child accepts connections until it closes the parent's sockets.
    my %listening = map { $_ => 1 } _sockets($self->pid);
    wait_until(sub { !any { $listening{$_} } map { _sockets($_) } @old }, 3);
    return $self;
}

sub error_log ($self) { return read_file($self->path('logs/error.log')) }

sub access_log ($self, $pattern = qr/^/, $count = 0) {
    my @lines;
    wait_until(sub {
        @lines = grep { /$pattern/ }
            split /\n/, read_file($self->path('logs/access.log'));
        @lines >= $count;
    });
    return @lines;
}

sub expect ($self, @patterns) {
    push @{ $self->{expect} }, @patterns;
    return $self;
}

sub problems ($log, @expected) {
    return grep {
        my $line = $_;
        ($line =~ $CRASH || $line =~ $SERIOUS) && !any { $line =~ $_ } $HARMLESS, @expected;
    } split /\n/, $log;
}

sub _is_running ($pid) { return defined readlink "/proc/$pid/exe" }

# Returns the error log. Before 2.4.72, stopping a threaded MPM may crash a
# child with no other module loaded, so that is left out. An earlier crash stays.
sub _stop_daemon ($self) {
    my $is_racy = $self->{mpm} ne 'prefork' && !httpd_is_at_least('2.4.72')
        && $self->{daemon}->alive;
    my $healthy = join '|', $is_racy ? grep { _is_running($_) } $self->children : ();
    my $before = $self->error_log;
    delete($self->{daemon})->stop;
    my $after = substr $self->error_log, length $before;
    $after =~ s/^.*(?:AH03093|child pid (?:$healthy) exit signal Segmentation).*\n//mg if $is_racy;
    return $before . $after;
}

sub stop ($self) {
    return if $self->{owner} != $$;
    my $daemon = $self->{daemon} or return;
    delete $running{ refaddr $self };
    my $log = $self->_stop_daemon;
    my @problems = problems($log, @{ $self->{expect} });
    push @problems, 'httpd ended with wait status ' . $daemon->status
        if $daemon->status;
    return 1 if !@problems;

    $failed = 1;
    splice @problems, 20, @problems, '...' if @problems > 20;
    push @problems, split /\n/, substr $log, $-[0], 8000 if $log =~ /^.*$CRASH/m;
    print {*STDERR} map { "# $_\n" } "Unexpected in httpd's error log ($0):", @problems;
    return 0;
}

sub DESTROY ($self) {
    local ($?, $@, $!) = (0, '', 0);
    $self->stop;
    release_port($self->{port} // (), values %{ $self->{port_of} });
    return;
}

END {
    $_->stop for grep { defined } values %running;
    $? ||= 1 if $failed;    ## no critic (RequireLocalizedPunctuationVars)
}

1;

__END__

=head1 NAME

Sezzlee::Httpd - a private, real httpd for a test or a benchmark

=head1 SYNOPSIS

    my $httpd = Sezzlee::Httpd->start(
        modules => [qw(proxy proxy_http auth_basic authn_file)],
        define  => { BACKEND => $backend->url },
        files   => { users => htpasswd('alice'), 'htdocs/a.txt' => 'hello' },
        expect  => [qr/AH01630/],
        config  => <<~'CONF');
        ProxyPass /api/ ${BACKEND}/
        <Location /mcp>
            SetHandler sezzlee
            SezzleeTool get_a GET /a.txt "Fetch a"
        </Location>
        CONF
    is $httpd->client->invoke('get_a')->{status}, 200;

    my $check = Sezzlee::Httpd->new(config => "SezzleeTimeout 5\n")->check;
    like $check->{output}, qr/line 1 of \S+test.conf/;

=head1 DESCRIPTION

The server lives in a temporary ServerRoot, C<${ROOT}>, and listens on
127.0.0.1:C<${PORT}>. Its DocumentRoot is F<htdocs>, with no access rule; its
children may write to F<tmp>. Started by root, they run as nobody, who may be
unable to read the checkout: give them their files through C<files>.

It stops when the object goes away or the script ends. A crash, a sanitizer
report, or an error-log line at C<warn> or above that matches no C<expect>
pattern is then printed, and the script exits with a failure.

=head1 OPTIONS

    config      the text of test.conf, read after the defaults
    modules     names (proxy_http, php) or paths of mod_NAME.so files, beyond
                authn_core, authz_core, authz_host and authz_user
    mpm         event (default), worker or prefork
    sezzlee     load the module last (default), first, or none
    files       { path under ROOT => bytes, or a reference to write as JSON };
                a file that starts with #! is executable
    define      { NAME => value }, for ${NAME}
    ports       names of more ports to listen on: ['tls'] gives ${PORT_tls}
    port        a fixed main port
    expect      patterns of allowed warnings and errors
    access_log  0 for none
    scripts     true: it gets the runner that SezzleeScript needs
    env         more of httpd's environment
    wrapper     a command to run httpd under: ['valgrind']

=head1 METHODS

=over

=item new(%options), start, start(%options), stop

C<new> only writes the files. C<start> dies with httpd's output if it fails.
C<stop> returns whether the log was clean; C<start> may follow.

=item check(@arguments)

C<httpd -t>, as C<{ok, output}>.

=item put($path, $content), configure($config), graceful

Write a file; replace F<test.conf>; restart gracefully and wait for it.

=item client(%options)

A L<Sezzlee::Client>.

=item error_log, access_log($pattern, $count), expect(@patterns)

The error log is one string. C<access_log> returns the matching lines, waiting
for C<$count> of them, since httpd logs after it answers. A line is
C<address user "request" status bytes tool probe>.

=item path($name), port($name), url($path), pid, children

=item kilobytes($measure)

A line of F</proc/PID/status>, such as C<VmHWM>, for each of its processes.

=back

=head1 ENVIRONMENT

    SEZZLEE_PORT_BASE  the first port to try (18500)
    SEZZLEE_OUT        the build directory (out)
    SEZZLEE_MODULE     another mod_sezzlee.so
    SEZZLEE_RUNNER     another sezzlee-script
    SEZZLEE_MPM        the default MPM
    SEZZLEE_PRELOAD    LD_PRELOAD for httpd alone: a sanitizer's runtime
    SEZZLEE_KEEP       keep the temporary directories
    APXS               the apxs of another httpd

=cut
