// Usage: latency.mjs PORT TARGET_PORT ROUND_TRIP_MS
// A TCP proxy that holds each chunk for half the round trip, without limiting the bandwidth.
import { connect, createServer } from 'node:net';

const [port, targetPort, roundTripMs] = process.argv.slice(2).map(Number);

function relay(from, to) {
  const later = (action) => setTimeout(action, roundTripMs / 2);
  from.on('data', (chunk) => later(() => to.write(chunk) || from.pause()));
  to.on('drain', () => from.resume());
  from.on('end', () => later(() => to.end()));
  from.on('error', () => later(() => to.destroy()));
}

const options = { noDelay: true, allowHalfOpen: true };
createServer(options, (client) => {
  const server = connect({ host: '127.0.0.1', port: targetPort, ...options });
  relay(client, server);
  relay(server, client);
}).listen(port, '0.0.0.0');
