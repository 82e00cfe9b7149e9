// Usage: callers.mjs PORT CALLS USERS TIMEOUT_MS
// 64 connections, half of them HTTP/2, each shared by all users. Prints a line
// of counts at every hundredth of the run, and fails at the first wrong answer.
import assert from 'node:assert/strict';
import http from 'node:http';
import http2 from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';

const [port, calls, users, timeoutMs] = process.argv.slice(2).map(Number);
const counts = { calls: 0, checked: 0, timedOut: 0, hungUp: 0, interrupted: 0 };

let seed = 1;
function random(bound) {
  seed = (seed * 48271) % 2147483647;
  return seed % bound;
}

// What a restart or a killed process may do to a call.
class Interrupted extends Error {}

function collect(stream, resolve, reject, isWhole) {
  const chunks = [];
  stream.on('data', (chunk) => chunks.push(chunk));
  stream.on('error', reject);
  stream.on('close', () => (isWhole() ? resolve(Buffer.concat(chunks).toString()) : reject(`cut short, reset code ${stream.rstCode}`)));
}

function overHttp1() {
  const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
  return (headers, body, signal) => new Promise((resolve, reject) => {
    http.request({ host: '127.0.0.1', port, path: '/mcp', method: 'POST', agent, headers, signal },
      (response) => collect(response, resolve, reject, () => response.complete)).on('error', reject).end(body);
  });
}

// mod_http2 keeps some 60 bytes of each stream until its connection ends, with
// or without this module. The HTTP/1.1 connections are never renewed.
const STREAMS_PER_SESSION = 500;

function overHttp2() {
  let session;
  let streams = 0;
  return (headers, body, signal) => new Promise((resolve, reject) => {
    if (!session || session.closed || session.destroyed) {
      session = http2.connect(`http://127.0.0.1:${port}`).on('error', () => {});
    }
    const stream = session.request({ ':method': 'POST', ':path': '/mcp', ...headers }, { signal });
    let answered = false;
    stream.on('response', () => { answered = true; });
    collect(stream, resolve, reject, () => answered && !stream.rstCode);
    stream.end(body);
    if (++streams % STREAMS_PER_SESSION === 0) {
      const used = session;
      session = undefined;
      stream.on('close', () => used.close());
    }
  });
}

async function call(post, user, name, args, signal) {
  const id = counts.calls++;
  if (counts.calls % Math.ceil(calls / 100) === 0) console.log(JSON.stringify(counts));
  const headers = {
    'content-type': 'application/json',
    authorization: `Basic ${btoa(`${user}:${user}-password`)}`,
  };
  const body = JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params: { name, arguments: args } });
  const reply = JSON.parse(await post(headers, body, signal).catch((error) => { throw new Interrupted(error); }));
  assert.equal(reply.id, id);
  const answer = JSON.parse(reply.result.content[0].text);
  if (answer.error === 'backend_unavailable') throw new Interrupted(answer.message);
  if (answer.error === 'invoke_timeout' && args.name !== 'slow') throw new Interrupted(answer.error);
  return answer;
}

async function oneCase(post) {
  const index = random(users);
  const [user, other] = [`u${index}`, `u${(index + 1) % users}`];
  const nonce = String(random(1e9));
  const invoke = (name, args, signal) => call(post, user, 'invoke_tool', { name, arguments: { nonce, ...args } }, signal);
  const kind = random(10_000);

  if (kind < 3000) {
    const found = await call(post, user, 'search_tools', { query: 'private' });
    assert.deepEqual([found.total, found.results.map((card) => card.name)], [3, [`own_${user}`]]);
  } else if (kind < 4000) {
    assert.equal((await call(post, user, 'load_tool', { name: `own_${user}` })).name, `own_${user}`);
  } else if (kind < 5000) {
    assert.equal((await call(post, user, 'load_tool', { name: `own_${other}` })).error, 'unknown_tool');
  } else if (kind < 6000) {
    assert.equal((await invoke(`own_${other}`)).error, 'forbidden');
  } else if (kind < 9860) {
    const body = { filler: 'x'.repeat(random(2000)) };
    assert.deepEqual((await invoke(`own_${user}`, { body })).body, { user, nonce, sent: JSON.stringify(body) });
  } else if (kind < 9960) {
    const { handle } = (await invoke('large')).stored;
    assert.equal((await call(post, other, 'read_result', { handle })).error, 'result_unavailable');
    const page = await call(post, user, 'read_result', { handle, path: '/499' });
    if (page.error === 'result_unavailable') throw new Interrupted(page.error);
    assert.deepEqual(page.value, { user, nonce, sent: '' });
  } else if (kind < 9998) {
    // Long before the answer: mod_http2 ends the whole connection when a reset
    // meets response headers that it has queued.
    await invoke('slow', { ms: '500' }, AbortSignal.timeout(10)).catch(() => {});
    counts.hungUp++;
  } else {
    assert.equal((await invoke('slow', { ms: String(timeoutMs * 1.5) })).error, 'invoke_timeout');
    counts.timedOut++;
  }
  counts.checked++;
}

async function run(post) {
  while (counts.calls < calls) {
    await oneCase(post).catch((error) => {
      if (!(error instanceof Interrupted)) throw error;
      counts.interrupted++;
      if (counts.calls < calls / 2) console.error(`# Interrupted with no disturbance: ${error.message}`);
      return sleep(50);
    });
  }
}

await Promise.all(Array.from({ length: 32 }).flatMap(() => {
  const multiplexed = overHttp2();
  return [run(overHttp1()), run(multiplexed), run(multiplexed)];
}));
console.log(JSON.stringify(counts));
process.exit();
