/* The yardstick of a script's start: the engine, a context and no more. */
#include <JavaScriptCore/JavaScript.h>
#include <unistd.h>

int main(void)
{
    JSStringRef source = JSStringCreateWithUTF8CString("1");

    _exit(!JSEvaluateScript(JSGlobalContextCreate(NULL), source, NULL, NULL, 1,
                            NULL));
}
