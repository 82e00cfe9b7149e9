#include "runner/engine.h"

#include <JavaScriptCore/JavaScript.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "runner/channel.h"
#include "runner/integers.h"

/* On the script's first line, so that its lines keep their numbers. */
#define BEFORE_CODE "(async function () {"
#define AFTER_CODE "\n})"

static const char prelude[] = {
#include "prelude.inc"
    , '\0'};

/* JavaScriptCore takes its options from the environment. */
static const char *const options[][2] = {
    /* Most of its flaws have been in code that makes machine code. */
    {"JSC_useJIT", "0"},
    {"JSC_useWasm", "0"},
    /* The sandbox allows no new thread. */
    {"JSC_useConcurrentGC", "0"},
    {"JSC_numberOfGCMarkers", "1"},
    {"Malloc", "1"},
    /* RLIMIT_DATA does not see what is allocated inside the cage. */
    {"GIGACAGE_ENABLED", "0"},
    /* Collect garbage as on a machine with no more than a script may use. */
    {"JSC_forceRAMSize", "134217728"},
    {"TZ", "UTC"},
};

static JSGlobalContextRef context;
static JSObjectRef start_script;
static const char *script;

/* Random, so that no text of a backend's is taken for an integer. */
static char integer_mark[17];

static JSValueRef make_string(const char *text)
{
    JSStringRef string = JSStringCreateWithUTF8CString(text);
    JSValueRef value = JSValueMakeString(context, string);

    JSStringRelease(string);
    return value;
}

/* For the caller to free. */
static char *text_of(JSValueRef value)
{
    JSStringRef string = JSValueToStringCopy(context, value, NULL);

    if (!string) {
        abort();
    }

    size_t size = JSStringGetMaximumUTF8CStringSize(string);
    char *text = sz_channel_allocate(size);
    JSStringGetUTF8CString(string, text, size);
    JSStringRelease(string);
    return text;
}

static JSValueRef evaluate(const char *text, const char *file,
                           JSValueRef *exception)
{
    JSStringRef source = JSStringCreateWithUTF8CString(text);
    JSStringRef url = JSStringCreateWithUTF8CString(file);
    JSValueRef value =
        JSEvaluateScript(context, source, NULL, url, 1, exception);

    JSStringRelease(source);
    JSStringRelease(url);
    return value;
}

/* Frees `json` as early as it can, since it may be a tenth of all memory. */
static JSValueRef parse(char *json)
{
    JSStringRef string = JSStringCreateWithUTF8CString(json);

    free(json);

    JSValueRef value = JSValueMakeFromJSONString(context, string);
    if (!value) {
        abort();
    }
    JSStringRelease(string);
    return value;
}

static JSValueRef receive(void)
{
    sz_frame_kind kind;
    char *json = sz_channel_receive(&kind);
    char *marked = sz_integers_mark(json, integer_mark);
    bool has_marks = marked != NULL;

    if (has_marks) {
        free(json);
        json = marked;
    }

    JSValueRef reply[] = {make_string((char[]){(char)kind, '\0'}), parse(json),
                          JSValueMakeBoolean(context, has_marks)};
    return JSObjectMakeArray(context, 3, reply, NULL);
}

/* The prelude's ask(kind, json). After an ending, the module answers by closing
 * the socket. */
static JSValueRef ask(JSContextRef caller, JSObjectRef function,
                      JSObjectRef self, size_t count,
                      const JSValueRef arguments[], JSValueRef *exception)
{
    (void)caller;
    (void)function;
    (void)self;
    (void)exception;
    if (count != 2) {
        abort();
    }

    char *kind = text_of(arguments[0]);
    char *json = text_of(arguments[1]);
    sz_channel_send((sz_frame_kind)*kind, json, strlen(json));
    free(kind);
    free(json);
    return receive();
}

/* The prelude's compile(): the script as a function, or its syntax error. */
static JSValueRef compile(JSContextRef caller, JSObjectRef function,
                          JSObjectRef self, size_t count,
                          const JSValueRef arguments[], JSValueRef *exception)
{
    char *source =
        sz_channel_allocate(strlen(script) + sizeof(BEFORE_CODE AFTER_CODE));

    (void)caller;
    (void)function;
    (void)self;
    (void)count;
    (void)arguments;
    sprintf(source, BEFORE_CODE "%s" AFTER_CODE, script);

    JSValueRef compiled = evaluate(source, "script", exception);
    free(source);
    return compiled;
}

static JSObjectRef call_for_function(JSValueRef function, size_t count,
                                     const JSValueRef arguments[])
{
    JSValueRef result =
        function ? JSObjectCallAsFunction(context, (JSObjectRef)function, NULL,
                                          count, arguments, NULL)
                 : NULL;

    if (!result || !JSValueIsObject(context, result)) {
        abort();
    }
    JSValueProtect(context, result);
    return (JSObjectRef)result;
}

void sz_engine_start(void)
{
    unsigned long long random;

    for (size_t i = 0; i < sizeof(options) / sizeof(options[0]); i++) {
        /* NOLINTNEXTLINE(concurrency-mt-unsafe): one thread so far */
        setenv(options[i][0], options[i][1], 1);
    }
    if (getrandom(&random, sizeof(random), 0) != sizeof(random)) {
        abort();
    }
    sprintf(integer_mark, "%016llx", random);
    context = JSGlobalContextCreate(NULL);

    JSValueRef arguments[] = {
        JSObjectMakeFunctionWithCallback(context, NULL, ask),
        make_string(integer_mark)};
    start_script =
        call_for_function(evaluate(prelude, "prelude", NULL), 2, arguments);
}

/* The engine runs every promise job before a call into it returns. */
void sz_engine_run(const char *code)
{
    JSValueRef compiler =
        JSObjectMakeFunctionWithCallback(context, NULL, compile);

    script = code;
    JSObjectCallAsFunction(context,
                           call_for_function(start_script, 1, &compiler), NULL,
                           0, NULL, NULL);
}
