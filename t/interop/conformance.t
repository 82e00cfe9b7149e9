# The scenarios of the official conformance suite that apply to a stateless
# server of tools. docs/clients.md says why the others do not.
use v5.36;

use Interop qw(command);
use Sezzlee::Backend;
use Sezzlee::Httpd;
use Sezzlee::Util qw(run);
use Test::More;

my $backend = Sezzlee::Backend->start(
    '/text' => [200, { 'Content-Type' => 'text/plain' }, 'hello'],
    '/error' => [500, {}, ''],
    '/image' => [200, { 'Content-Type' => 'image/png' }, "\x89PNG\r\n\x1a\n"],
    '/audio' => [200, { 'Content-Type' => 'audio/wav' }, "RIFF\4\0\0\0WAVE"]);

# These checks want prompts, resources, or a tool that needs something of the
# client. The suite fails if one of them passes, or any other does not.
my @not_offered = (
    (map { "server-stateless:sep-2575-$_" }
        qw(server-rejects-undeclared-capability missing-capability-http-400)),
    map { "caching:sep-2549-$_-list-caching-hints" } qw(prompts resources resources-templates));
# And these want the suite's tools by name.
my @not_listed = map { "server-stateless:sep-2575-$_" }
    qw(http-server-no-independent-requests-on-stream server-no-log-without-loglevel);

# A body schema with each keyword that the suite wants to see listed unaltered.
my $parcel = {
    '$schema' => 'https://json-schema.org/draft/2020-12/schema',
    type => 'object',
    '$defs' => { address => { '$anchor' => 'addressDef', type => 'object' } },
    properties => { to => { '$ref' => '#/$defs/address' }, locker => { type => 'string' },
        pin => { type => 'string' } },
    allOf => [{ anyOf => [{ required => ['to'] }, { required => ['locker'] }] }],
    if => { required => ['locker'] }, then => { required => ['pin'] }, else => { required => ['to'] },
    additionalProperties => \0,
};
my $document = { openapi => '3.1.0', paths => { '/text' => { post => {
    'x-sezzlee' => { toolName => 'json_schema_2020_12_tool' }, summary => 'Send a parcel',
    requestBody => { required => \1, content => { 'application/json' => { schema => $parcel } } },
} } } };

my $httpd = Sezzlee::Httpd->start(modules => [qw(proxy proxy_http socache_shmcb)],
    files => { 'api.json' => $document, 'direct.yml' => { server => \@not_offered },
        'mcp.yml' => { server => [@not_offered, @not_listed] } },
    config => <<~"CONF");
    ProxyPass /api/ @{[ $backend->url('/') ]}
    <Location /api>
        Require all granted
    </Location>
    <Location /mcp>
        SetHandler sezzlee
        SezzleeTool get_text GET /api/text "Fetch a text"
    </Location>
    <Location /direct>
        SetHandler sezzlee
        SezzleeListMode direct
        SezzleeOpenAPI api.json /api
        SezzleeTool test_simple_text GET /api/text "Fetch a text"
        SezzleeTool test_error_handling GET /api/error "Fail"
        SezzleeTool test_image_content GET /api/image "Fetch an image"
        SezzleeTool test_audio_content GET /api/audio "Fetch a sound"
        SezzleeTool test_streaming_elicitation GET /api/text "Fetch a text"
        SezzleeTool test_logging_tool GET /api/text "Fetch a text"
    </Location>
    CONF

my @both = qw(tools-list dns-rebinding-protection);
my @calls = map { "tools-call-$_" } qw(simple-text error image audio);

for my $case (
    [mcp => '2026-07-28', @both, qw(server-stateless caching http-header-validation server-sse-multiple-streams)],
    [mcp => '2025-11-25', @both, qw(server-initialize ping)],
    [mcp => '2025-06-18', qw(server-initialize ping tools-list)],
    [direct => '2026-07-28', qw(tools-list server-stateless caching json-schema-2020-12), @calls],
    [direct => '2025-11-25', qw(tools-list json-schema-2020-12), @calls],
    [direct => '2025-06-18', 'tools-list', @calls],
) {
    my ($endpoint, $version, @scenarios) = @{$case};
    for my $scenario (@scenarios) {
        my ($failed, $output) = run(command(qw(conformance server --url), $httpd->url("/$endpoint"),
            '--spec-version', $version, '--scenario', $scenario,
            '--expected-failures', $httpd->path("$endpoint.yml")));
        my ($score) = $output =~ m{(Passed: [1-9]\d*/.*)};
        my $passed = !$failed && $score;
        ok $passed, "/$endpoint $version $scenario: " . ($score // 'no check passed') or diag $output;
    }
}

done_testing;
