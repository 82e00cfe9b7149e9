#include "visibility/sections/harmless.h"

#include "base/ascii.h"

bool sz_is_routing_module(const char *name)
{
    static const char *const modules[] = {
        "core.c",     "mod_alias.c",       "mod_dir.c",
        "mod_mime.c", "mod_negotiation.c", "mod_rewrite.c",
        "mod_proxy.c"};

    return SZ_ASCII_IS_AMONG(sz_str_of(name), modules);
}

/* Read as sections, or gone before the configuration is read. */
static const char *const structure[] = {"<Directory",   "<DirectoryMatch",
                                        "<Location",    "<LocationMatch",
                                        "<Files",       "<FilesMatch",
                                        "<Proxy",       "<ProxyMatch",
                                        "<VirtualHost", "<If",
                                        "<ElseIf",      "<Else",
                                        "<Limit",       "<LimitExcept",
                                        "<IfModule",    "<IfDefine",
                                        "<IfFile",      "<IfDirective",
                                        "<IfSection",   "Define",
                                        "UnDefine",     "Error",
                                        "Include",      "IncludeOptional"};

/* The walk asks httpd for their effect on the server. */
static const char *const asked_of_httpd[] = {
    "AccessFileName", "AllowEncodedSlashes",
    "DocumentRoot",   "LimitInternalRecursion",
    "MergeSlashes",   "RegexDefaultOptions",
    "ServerRoot"};

/* Of processes, connections, limits and logs. */
static const char *const of_server[] = {"AcceptFilter",
                                        "CoreDumpDirectory",
                                        "DefaultRuntimeDir",
                                        "EnableExceptionHook",
                                        "EnableMMAP",
                                        "EnableSendfile",
                                        "ErrorLog",
                                        "ErrorLogFormat",
                                        "ExtendedStatus",
                                        "FlushMaxPipelined",
                                        "FlushMaxThreshold",
                                        "HttpProtocolOptions",
                                        "LimitRequestBody",
                                        "LimitRequestFields",
                                        "LimitRequestFieldsize",
                                        "LimitRequestLine",
                                        "LimitXMLRequestBody",
                                        "LogLevel",
                                        "MaxConnectionsPerChild",
                                        "MaxMemFree",
                                        "MaxRequestsPerChild",
                                        "MergeTrailers",
                                        "Mutex",
                                        "NameVirtualHost",
                                        "PidFile",
                                        "Port",
                                        "Protocol",
                                        "Protocols",
                                        "ProtocolsHonorOrder",
                                        "ReadBufferSize",
                                        "RegisterHttpMethod",
                                        "RLimitCPU",
                                        "RLimitMEM",
                                        "RLimitNPROC",
                                        "ScoreBoardFile",
                                        "SeeRequestTail",
                                        "ServerAdmin",
                                        "ServerAlias",
                                        "ServerName",
                                        "StrictHostCheck",
                                        "ThreadStackSize",
                                        "Timeout",
                                        "TraceEnable"};

/* They shape the answer, once the route is settled. Where one may take away a
 * handler or a variant, the walk tries the route with and without. */
static const char *const of_response[] = {"AcceptPathInfo",
                                          "AddCharset",
                                          "AddDefaultCharset",
                                          "AddEncoding",
                                          "AddInputFilter",
                                          "AddLanguage",
                                          "AddOutputFilter",
                                          "CacheNegotiatedDocs",
                                          "CGIPassAuth",
                                          "CGIVar",
                                          "ContentDigest",
                                          "DefaultLanguage",
                                          "DefaultType",
                                          "DirectorySlash",
                                          "ErrorDocument",
                                          "FileETag",
                                          "ForceLanguagePriority",
                                          "LanguagePriority",
                                          "MaxRangeOverlaps",
                                          "MaxRangeReversals",
                                          "MaxRanges",
                                          "ModMimeUsePathInfo",
                                          "MultiviewsMatch",
                                          "QualifyRedirectURL",
                                          "RedirectRelative",
                                          "RemoveCharset",
                                          "RemoveEncoding",
                                          "RemoveHandler",
                                          "RemoveInputFilter",
                                          "RemoveLanguage",
                                          "RemoveOutputFilter",
                                          "RemoveType",
                                          "ServerSignature",
                                          "ServerTokens",
                                          "SetInputFilter",
                                          "SetOutputFilter",
                                          "TypesConfig"};

/* Of the way to a backend, or of a forward proxy. */
static const char *const of_proxy[] = {"BalancerGrowth",
                                       "BalancerInherit",
                                       "BalancerMember",
                                       "BalancerPersist",
                                       "NoProxy",
                                       "Proxy100Continue",
                                       "ProxyAddHeaders",
                                       "ProxyBadHeader",
                                       "ProxyDomain",
                                       "ProxyErrorOverride",
                                       "ProxyIOBufferSize",
                                       "ProxyMaxForwards",
                                       "ProxyPassInterpolateEnv",
                                       "ProxyPassReverse",
                                       "ProxyPassReverseCookieDomain",
                                       "ProxyPassReverseCookiePath",
                                       "ProxyPreserveHost",
                                       "ProxyReceiveBufferSize",
                                       "ProxyRemote",
                                       "ProxyRemoteMatch",
                                       "ProxyRequests",
                                       "ProxySet",
                                       "ProxySourceAddress",
                                       "ProxyStatus",
                                       "ProxyTimeout",
                                       "ProxyVia"};

bool sz_is_harmless_directive(const char *name)
{
    sz_str word = sz_str_of(name);

    return SZ_ASCII_IS_AMONG(word, structure)
           || SZ_ASCII_IS_AMONG(word, asked_of_httpd)
           || SZ_ASCII_IS_AMONG(word, of_server)
           || SZ_ASCII_IS_AMONG(word, of_response)
           || SZ_ASCII_IS_AMONG(word, of_proxy);
}

bool sz_is_harmless_proxy_option(const char *word)
{
    /* All but the first two are those of set_worker_param() and
     * set_balancer_param(). */
    static const char *const keys[] = {"interpolate",
                                       "noquery",
                                       "acquire",
                                       "addressttl",
                                       "connectiontimeout",
                                       "disablereuse",
                                       "enablereuse",
                                       "failonstatus",
                                       "failontimeout",
                                       "flusher",
                                       "flushpackets",
                                       "flushwait",
                                       "forcerecovery",
                                       "growth",
                                       "hcexpr",
                                       "hcfails",
                                       "hcinterval",
                                       "hcmethod",
                                       "hcpasses",
                                       "hctemplate",
                                       "hcuri",
                                       "iobuffersize",
                                       "keepalive",
                                       "lbmethod",
                                       "lbset",
                                       "loadfactor",
                                       "max",
                                       "maxattempts",
                                       "min",
                                       "nofailover",
                                       "nonce",
                                       "ping",
                                       "receivebuffersize",
                                       "redirect",
                                       "responsefieldsize",
                                       "retry",
                                       "route",
                                       "scolonpathdelim",
                                       "secret",
                                       "smax",
                                       "status",
                                       "stickysession",
                                       "stickysessionsep",
                                       "timeout",
                                       "ttl",
                                       "upgrade"};
    sz_str key = {word, strcspn(word, "=")};

    return SZ_ASCII_IS_AMONG(key, keys);
}
