#include "visibility/sections/harmless.h"

#include "httpd.h"

#include "base/ascii.h"

/* `names` are separated by spaces. */
static bool is_among(sz_str name, const char *names)
{
    for (sz_str rest = sz_str_of(names); rest.len;) {
        sz_str other = sz_str_cut(&rest, ' ');

        if (other.len == name.len
            && ap_cstr_casecmpn(other.ptr, name.ptr, name.len) == 0) {
            return true;
        }
    }
    return false;
}

bool sz_is_routing_module(const char *name)
{
    static const char modules[] =
        "core.c mod_alias.c mod_dir.c mod_mime.c mod_negotiation.c "
        "mod_rewrite.c mod_proxy.c";

    return is_among(sz_str_of(name), modules);
}

/* Read as sections, or gone before the configuration is read. */
static const char structure[] =
    "<Directory <DirectoryMatch <Location <LocationMatch <Files <FilesMatch "
    "<Proxy <ProxyMatch <VirtualHost <If <ElseIf <Else <Limit <LimitExcept "
    "<IfModule <IfDefine <IfFile <IfDirective <IfSection Define UnDefine "
    "Error Include IncludeOptional";

/* The walk asks httpd for their effect on the server. */
static const char asked_of_httpd[] =
    "AccessFileName AllowEncodedSlashes DocumentRoot LimitInternalRecursion "
    "MergeSlashes RegexDefaultOptions ServerRoot";

/* Of processes, connections, limits and logs. */
static const char of_server[] =
    "AcceptFilter CoreDumpDirectory DefaultRuntimeDir EnableExceptionHook "
    "EnableMMAP EnableSendfile ErrorLog ErrorLogFormat ExtendedStatus "
    "FlushMaxPipelined FlushMaxThreshold HttpProtocolOptions LimitRequestBody "
    "LimitRequestFields LimitRequestFieldsize LimitRequestLine "
    "LimitXMLRequestBody LogLevel MaxConnectionsPerChild MaxMemFree "
    "MaxRequestsPerChild MergeTrailers Mutex NameVirtualHost PidFile Port "
    "Protocol Protocols ProtocolsHonorOrder ReadBufferSize RegisterHttpMethod "
    "RLimitCPU RLimitMEM RLimitNPROC ScoreBoardFile SeeRequestTail "
    "ServerAdmin ServerAlias ServerName StrictHostCheck ThreadStackSize "
    "Timeout TraceEnable";

/* They shape the answer, once the route is settled. Where one may take away a
 * handler or a variant, the walk tries the route with and without. */
static const char of_response[] =
    "AcceptPathInfo AddCharset AddDefaultCharset AddEncoding AddInputFilter "
    "AddLanguage AddOutputFilter CacheNegotiatedDocs CGIPassAuth CGIVar "
    "ContentDigest DefaultLanguage DefaultType DirectorySlash ErrorDocument "
    "FileETag ForceLanguagePriority LanguagePriority MaxRangeOverlaps "
    "MaxRangeReversals MaxRanges ModMimeUsePathInfo MultiviewsMatch "
    "QualifyRedirectURL RedirectRelative RemoveCharset RemoveEncoding "
    "RemoveHandler RemoveInputFilter RemoveLanguage RemoveOutputFilter "
    "RemoveType ServerSignature ServerTokens SetInputFilter SetOutputFilter "
    "TypesConfig";

/* Of the way to a backend, or of a forward proxy. */
static const char of_proxy[] =
    "BalancerGrowth BalancerInherit BalancerMember BalancerPersist NoProxy "
    "Proxy100Continue ProxyAddHeaders ProxyBadHeader ProxyDomain "
    "ProxyErrorOverride ProxyIOBufferSize ProxyMaxForwards "
    "ProxyPassInterpolateEnv ProxyPassReverse ProxyPassReverseCookieDomain "
    "ProxyPassReverseCookiePath ProxyPreserveHost ProxyReceiveBufferSize "
    "ProxyRemote ProxyRemoteMatch ProxyRequests ProxySet ProxySourceAddress "
    "ProxyStatus ProxyTimeout ProxyVia";

bool sz_is_harmless_directive(const char *name)
{
    sz_str word = sz_str_of(name);

    return is_among(word, structure) || is_among(word, asked_of_httpd)
           || is_among(word, of_server) || is_among(word, of_response)
           || is_among(word, of_proxy);
}

bool sz_is_harmless_proxy_option(const char *word)
{
    /* All but the first two are those of set_worker_param() and
     * set_balancer_param(). */
    static const char keys[] =
        "interpolate noquery acquire addressttl connectiontimeout "
        "disablereuse enablereuse failonstatus failontimeout flusher "
        "flushpackets flushwait forcerecovery growth hcexpr hcfails "
        "hcinterval hcmethod hcpasses hctemplate hcuri iobuffersize keepalive "
        "lbmethod lbset loadfactor max maxattempts min nofailover nonce ping "
        "receivebuffersize redirect responsefieldsize retry route "
        "scolonpathdelim secret smax status stickysession stickysessionsep "
        "timeout ttl upgrade";
    sz_str key = {word, strcspn(word, "=")};

    return is_among(key, keys);
}
