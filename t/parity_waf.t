# mod_security inspects a call in every phase, as it does a direct request.
use v5.36;

use Sezzlee::Parity qw(compare_site each_mpm mirror);
use Test::More;

my $backend = mirror('/secret' => [200, { 'Content-Type' => 'text/plain' }, 'top secret']);

# The rules spare the endpoint, so that only the call itself can trip them.
my %site = (
    modules => [qw(proxy proxy_http unique_id security2)],
    define => { BACKEND => $backend->url },
    expect => [qr/ModSecurity: Access denied/],
    config => <<~'CONF');
    ProxyPass /api/ ${BACKEND}/
    <Location /mcp>
        SetHandler sezzlee
        SezzleeOpenAPI parity.json
    </Location>

    SecRuleEngine On
    SecRequestBodyAccess On
    SecResponseBodyAccess On
    SecResponseBodyMimeType text/plain
    SecRule REQUEST_URI "@beginsWith /api/" "id:1,phase:1,pass,nolog,ctl:forceRequestBodyVariable=On"
    SecRule REQUEST_URI "@streq /api/early" "id:2,phase:1,deny,status:403"
    SecRule ARGS_GET "@contains unwanted" "id:3,phase:2,deny,status:403"
    SecRule REQUEST_BODY "@contains unwanted" "id:4,phase:2,deny,status:403"
    SecRule RESPONSE_BODY "@contains top secret" "id:5,phase:4,deny,status:403"
    CONF

my @cases = (
    { name => 'a harmless request', request => 'POST /api/notes', query => { q => 'fine' },
        body => { text => 'fine' }, status => 201, like => qr/text.*fine/ },
    { name => 'phase 1', request => 'GET /api/early', status => 403 },
    { name => 'phase 2, the query', request => 'GET /api/notes',
        query => { q => 'unwanted' }, status => 403 },
    { name => 'phase 2, the body', request => 'POST /api/notes',
        body => { text => 'unwanted' }, status => 403 },
    { name => 'phase 4', request => 'GET /api/secret', status => 403 },
);

each_mpm sub ($mpm) { compare_site($mpm, \%site, @cases) };

done_testing;
