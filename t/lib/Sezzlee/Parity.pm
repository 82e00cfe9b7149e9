package Sezzlee::Parity;

use v5.36;

use Exporter qw(import);
use MIME::Base64 qw(decode_base64);
use Sezzlee::Backend ();
use Sezzlee::Fixtures qw(openapi);
use Sezzlee::Httpd ();
use Test::More;

our @EXPORT_OK = qw(compare_site each_mpm mirror);

sub each_mpm ($test) {
    subtest $_ => $test, $_ for qw(event worker prefork);
    return;
}

# Headers that a call sets for itself, or that describe one hop.
my @OWN_HEADERS = qw(accept connection sezzlee-hop x-parity);

sub mirror (%routes) {
    return Sezzlee::Backend->start(%routes, '*' => sub ($request, $) {
        delete @{ $request->{headers} }{@OWN_HEADERS};
        return [$request->{method} eq 'POST' ? 201 : 200, {}, $request];
    });
}

sub _route ($case) { return split / /, $case->{request} }

sub _tool ($case) { return lc $case->{request} =~ s/\W+/_/gr =~ s/_\z//r }

sub _document (@cases) {
    my (%paths, %declared);
    for my $case (@cases) {
        my ($method, $path) = _route($case);
        my $operation = $paths{$path}{ lc $method } //=
            { 'x-sezzlee' => { toolName => _tool($case) }, responses => {} };
        for my $in (qw(query header)) {
            push @{ $operation->{parameters} },
                map { { name => $_, in => $in, schema => { type => 'string' } } }
                grep { !$declared{"$case->{request} $_"}++ } keys %{ $case->{$in} };
        }
        $operation->{requestBody} = { content => { 'application/json' => {} } }
            if $case->{body};
    }
    return openapi(%paths);
}

sub _send_directly ($client, $case) {
    my ($method, $path) = _route($case);
    my $query = join '&', map { "$_=$case->{query}{$_}" } keys %{ $case->{query} };
    return $client->request($method, $path . ($query && "?$query"),
        headers => $case->{header}, $case->{body} ? (json => $case->{body}) : ());
}

sub _invoke ($client, $case) {
    return $client->invoke(_tool($case), { %{ $case->{query} }, %{ $case->{header} },
        $case->{body} ? (body => $case->{body}) : () });
}

sub _body_of ($answer) {
    my $body = $answer->{body} // '';
    return decode_base64($body) if $answer->{bodyEncoding};
    utf8::encode($body) if !ref $body;
    return $body;
}

# An agent never gets an error page, so there the log stands in for the body.
sub _compare_logs ($httpd, $id) {
    my @lines = map { s/\A\S+ //r } $httpd->access_log(qr/\A$id (?!\S+mcp )/, 2);
    my ($direct, $call) = map { [split / tool=/] } sort @lines;
    is $call->[0], $direct->[0], 'the same log line';
    return $call->[1];
}

sub _compare ($httpd, $case, %protocol) {
    state $id = 0;
    my %options = %{ $case->{client} // {} };
    my $client = $httpd->client(%options, %protocol,
        port => $httpd->port($options{port}),
        headers => { %{ $case->{headers} // {} }, 'X-Parity' => ++$id });
    my $direct = _send_directly($case->{refused_early} ? $client->with(http2 => 0) : $client, $case);
    my $answer = _invoke($client->with, $case);

    my $status = $protocol{http2} && $case->{http2_status} || $case->{status};
    is $direct->{status}, $status, 'a direct request';
    is $answer->{status}, $case->{call_status} // $case->{status}, 'a call'
        or diag explain $answer;
    return if $case->{call_status} || $status != $case->{status};

    like $direct->{body}, $case->{like}, 'the body' if $case->{like};
    unlike $direct->{body}, $case->{unlike}, 'the body' if $case->{unlike};
    if ($status < 400) {
        is_deeply _body_of($answer), $direct->{json} // $direct->{body}, 'the same body';
        is $answer->{location}, $direct->{headers}{location}, 'the same Location';
    }
    elsif ($case->{like}) {
        like Sezzlee::Util::to_json($answer), $case->{like}, 'the same message';
    }
    is _compare_logs($httpd, $id), _tool($case), 'the tool is logged'
        if !$protocol{http2};
    return;
}

sub compare_site ($mpm, $site, @cases) {
    @cases = map { { query => {}, header => {}, %{$_} } } @cases;
    my $has_http2 = $mpm ne 'prefork';
    my $httpd = Sezzlee::Httpd->start(%{$site},
        mpm => $mpm,
        access_log => 0,
        modules => [@{ $site->{modules} }, $has_http2 ? 'http2' : ()],
        files => { %{ $site->{files} // {} }, 'parity.json' => _document(@cases) },
        config => <<~'CONF' . $site->{config});
        Protocols h2 h2c http/1.1
        CustomLog logs/access.log "%{X-Parity}i %U %m %a %u %>s %B tool=%{sezzlee-tool}n"
        CONF
    for my $case (@cases) {
        subtest $case->{name} => \&_compare, $httpd, $case;
        subtest "$case->{name}, HTTP/2" => \&_compare, $httpd, $case, http2 => 1
            if $has_http2 && !$case->{only_http1};
    }
    ok $httpd->stop, 'the error log is clean';
    return;
}

1;

__END__

=head1 NAME

Sezzlee::Parity - send each request directly and as a call, and compare

=head1 FUNCTIONS

=over

=item each_mpm(sub ($mpm) { ... })

A subtest for each of event, worker and prefork.

=item compare_site($mpm, \%httpd_options, @cases)

Starts the site, with a tool for every case in F<parity.json>, and compares
status, body, C<Location> and access-log line, over HTTP/1.1 and HTTP/2. A case
has:

    name, request      'GET /path'
    status             what both must get
    query, header      hashes that become the tool's arguments
    body               sent as JSON
    headers            the caller's own headers
    client             options of Sezzlee::Client; port is a port's name
    like, unlike       patterns for the body
    only_http1         not sent over HTTP/2
    refused_early      httpd answers before it has read the body. Over HTTP/2
                       it then resets the stream, and curl may drop the answer,
                       so the direct request is always HTTP/1.1
    call_status        a known difference: what only the call gets
    http2_status       a known difference: what a direct HTTP/2 request gets

=item mirror(%routes)

A L<Sezzlee::Backend> that answers with the request, less the headers in which
a call rightly differs.

=back

=cut
