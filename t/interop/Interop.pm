package Interop;

use v5.36;

use Carp qw(croak);
use Exporter qw(import);
use Sezzlee::Daemon qw(free_port);
use Sezzlee::Fixtures qw(certificate);
use Sezzlee::Util qw(find_program from_json out_dir run scratch_dir to_json);

our @EXPORT_OK = qw(
    answer browse command drive github_document inspector installed issuer script sign_in
);

my $HOME = scratch_dir();

sub installed ($path) { return out_dir() . "/interop/$path" }

sub github_document () {
    return out_dir() . '/corpus/github/node_modules/@octokit/openapi/generated/api.github.com.json';
}

# With the installed Node.js, and none of the user's settings or proxies.
sub command (@words) {
    my @path = (installed('nodejs/bin'), installed('node_modules/.bin'), $ENV{PATH});
    return qw(env -i), "HOME=$HOME", 'PATH=' . join(':', @path),
        'MCP_INSPECTOR_SECRET_STORE=memory', @words;
}

sub script ($name, $input, @environment) {
    my ($failed, $output) =
        run(command(@environment, 'node', installed($name), to_json($input)));
    croak "$name failed:\n$output" if $failed;
    return from_json((split /\n/, $output)[-1]);
}

sub drive ($client, $url, $calls, $headers = {}) {
    return script('drive.mjs', { %{$client}, url => $url, calls => $calls, headers => $headers });
}

sub issuer () {
    my $port = free_port();
    return Sezzlee::Daemon->start(port => $port,
        command => [command('node', installed('issuer.mjs'), $port, certificate('localhost')->{cert})]);
}

sub sign_in (%input) {
    return script('sign-in.mjs', { sdk => 'v2', %input }, 'NODE_EXTRA_CA_CERTS=' . certificate()->{ca});
}

sub inspector ($url, $era, $headers, $method, @arguments) {
    return run(command(qw(mcp-inspector --cli), $url,
        qw(--transport http --stored-auth-only --protocol-era), $era,
        (map { ('--header', "$_: $headers->{$_}") } sort keys %{$headers}),
        '--method', $method, @arguments));
}

sub browse ($headers, @steps) {
    return script('browser.mjs',
        { executablePath => find_program('chromium'), headers => $headers, steps => \@steps });
}

sub answer ($result) {
    utf8::encode(my $text = $result->{content}[0]{text});
    return from_json($text);
}

1;

__END__

=head1 NAME

Interop - runs the programs that C<make interop> installs

=head1 FUNCTIONS

=over

=item installed($path), command(@words)

A path in the npm directory, and a command line that finds its programs.

=item github_document

The path of GitHub's OpenAPI document.

=item script($name, \%input, @environment)

Runs one of the scripts in this directory, and decodes the last line it prints.

=item drive(\%client, $url, \@calls, \%headers)

Has a client connect, list the tools and make each C<[name, arguments]> call.
Returns C<{version, tools, results}>. F<drive.mjs> describes C<client>.

=item issuer, sign_in(url => $endpoint, %input)

oidc-provider at C<https://localhost:PORT>, and an official client's sign-in
there. Returns C<{asked, token, found}>. F<sign-in.mjs> describes the input.

=item inspector($url, $era, \%headers, $method, @arguments)

The wait status and output of the Inspector's command line.

=item browse(\%headers, @steps)

The steps of F<browser.mjs>. Returns C<{seen, complaints}>.

=item answer($result)

The JSON in a result's text block.

=back

=cut
