// The soak's API. Each answer names the user whose credentials came with it.
import { createServer } from 'node:http';

createServer((request, response) => {
  const url = new URL(request.url, 'http://backend');
  const basic = (request.headers.authorization ?? '').slice('Basic '.length);
  const user = Buffer.from(basic, 'base64').toString().split(':')[0];
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => {
    const mark = { user, nonce: url.searchParams.get('nonce'), sent: Buffer.concat(chunks).toString() };
    const body = url.pathname === '/large' ? Array(500).fill(mark) : mark;
    response.setHeader('Content-Type', 'application/json');
    if (url.pathname === '/slow') {
      setTimeout(() => response.end(JSON.stringify(body)), Number(url.searchParams.get('ms')));
    } else {
      response.end(JSON.stringify(body));
    }
  });
}).listen(Number(process.argv[2]), '127.0.0.1').keepAliveTimeout = 600_000;
