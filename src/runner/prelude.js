// What a script finds around it. Nothing here is trusted: a script may replace
// any of it, and the module checks all that it is sent.
//
// ask(kind, json) sends a frame and returns [kind, value, hasMarks]. The result
// is a function that starts a script, and returns one that tells how it ended.
(function (ask, mark) {
    'use strict';

    const lineOfThrown = new WeakMap();

    // JSON.stringify() refuses the first, and makes {} of the others.
    BigInt.prototype.toJSON = function () { return JSON.rawJSON(String(this)); };
    Map.prototype.toJSON = function () { return Object.fromEntries(this); };
    Set.prototype.toJSON = function () { return [...this]; };

    // JSON.stringify() would make null of these, which means "not given".
    function refuseLosses(key, value) {
        if (typeof value === 'number' ? !Number.isFinite(value) : value === null && this[key] instanceof Date) {
            throw new TypeError(`${key || 'The value'} is ${this[key]}, which JSON cannot hold`);
        }
        return value;
    }

    function restoreIntegers(value) {
        if (typeof value === 'string') {
            return value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value;
        }
        if (typeof value === 'object' && value !== null) {
            for (const key of Object.keys(value)) {
                value[key] = restoreIntegers(value[key]);
            }
        }
        return value;
    }

    // The innermost line of the script's own.
    function lineOf(error) {
        const stack = String(error.stack);
        const at = stack.indexOf('@script:');
        return at < 0 ? undefined : parseInt(stack.slice(at + '@script:'.length));
    }

    function request(kind, members) {
        members.line = lineOf(new Error());
        const [reply, parsed, hasMarks] = ask(kind, JSON.stringify(members, refuseLosses));
        const value = hasMarks ? restoreIntegers(parsed) : parsed;
        if (reply === 't') {
            lineOfThrown.set(value, members.line);
            throw value;
        }
        return value;
    }

    globalThis.call = async (name, args) => request('C', { name, arguments: args });
    globalThis.stored = (handle) => request('S', { handle });

    function describe(thrown) {
        if (lineOfThrown.has(thrown)) {
            return { message: 'A call failed', line: lineOfThrown.get(thrown), thrown };
        }
        if (thrown instanceof Error) {
            // A syntax error has no stack.
            const line = lineOf(thrown) ?? (thrown.sourceURL === 'script' ? thrown.line : undefined);
            return { message: String(thrown), line };
        }
        return { message: `Thrown: ${JSON.stringify(thrown)}` };
    }

    return (compile) => {
        let ending = ['F', '{"message":"It awaits a promise that never settles"}'];
        (async () => compile()())()
            .then((value) => { ending = ['V', JSON.stringify(value, refuseLosses) ?? 'null']; })
            .catch((thrown) => { ending = ['F', JSON.stringify(describe(thrown))]; })
            .catch(() => { ending = ['F', '{"message":"It threw something that cannot be shown"}']; });
        return () => ask(...ending);
    };
});
