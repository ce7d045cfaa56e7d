import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { execa } from 'execa';
import { readState } from '../../src/service/files.js';
import { isLinux } from '../support/linux.js';
import { openFilesOf } from '../support/processes.js';
import { story } from '../support/story.js';
import { makeBuild, newHome, processesOf, stopAll } from './support.js';

const isRoot = process.getuid() === 0;
const HTTP2 = Buffer.concat([
  Buffer.from('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n'),
  Buffer.from('000000040000000000', 'hex'),
]);
const HTTP1 = 'GET /api/v1/namespaces HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n';

/** Whether the port says anything to that account. */
async function answers(port, uid) {
  const heard = [];
  for (const input of [HTTP1, HTTP2]) {
    const address = `TCP:127.0.0.1:${port},shut-none`;
    const options = { input, uid, gid: uid, cwd: '/', reject: false, encoding: 'buffer' };
    heard.push((await execa('socat', ['-t', '2', '-', address], options)).stdout.length);
  }
  return heard.some(Boolean);
}

async function statusOf(url, headers) {
  const [response] = await once(get(url, { headers, agent: false }), 'response');
  response.destroy();
  return response.statusCode;
}

(isLinux ? describe : describe.skip)('on Linux', () =>
  story("the service is its owner's alone", (scene) => {
    const env = newHome();
    let service;
    afterAll(stopAll);

    /** Every port of this machine's network on which a process of the service listens. */
    function openPorts() {
      const open = processesOf(env).flatMap(openFilesOf);
      return readFileSync('/proc/net/tcp', 'utf8')
        .split('\n')
        .map((line) => line.trim().split(/\s+/))
        .filter((row) => row[3] === '0A' && open.includes(`socket:[${row[9]}]`))
        .map(
          (row) => `${row[1].startsWith('0100007F') ? '127.0.0.1' : row[1]}:${Number.parseInt(row[1].slice(-4), 16)}`,
        );
    }

    scene('it has two ports, both on loopback', async () => {
      service = await makeBuild('one').start(env);
      expect(openPorts().sort()).toEqual([service.address, new URL(service.ui).host].sort());
    });

    if (isRoot)
      scene('they answer the owner, and no other account', async () => {
        const [grpc, ui] = (await readState(env)).ports;
        const asked = [answers(grpc, 0), answers(ui, 0), answers(grpc, 65534), answers(ui, 65534)];
        expect(await Promise.all(asked)).toEqual([true, true, false, false]);
      });

    scene('the Web UI answers its own pages and a link, and no page under another name', async () => {
      const api = `${service.ui}/api/v1/namespaces`;
      const link = { 'sec-fetch-site': 'cross-site', 'sec-fetch-mode': 'navigate', 'sec-fetch-dest': 'document' };
      const table = [
        [200, api, {}],
        [200, api, { host: 'localhost:8233', origin: 'http://localhost:8233', 'sec-fetch-site': 'same-origin' }],
        [200, `${service.ui}/namespaces/default/workflows`, link],
        [403, api, { host: 'rebound.example' }],
        [403, api, { host: '127.0.0.1.rebound.example' }],
        [403, api, { host: 'rebound.example@127.0.0.1' }],
        [403, api, { origin: 'https://page.example' }],
        [403, api, { origin: 'http://127.0.0.1:3000' }],
        [403, api, { origin: 'null' }],
        [403, api, { 'sec-fetch-site': 'same-site', 'sec-fetch-mode': 'no-cors' }],
        [403, service.ui, { ...link, 'sec-fetch-dest': 'iframe' }],
        [403, `${service.ui}/render?content=text`, link],
      ];
      const got = [];
      for (const [, url, headers] of table) got.push([await statusOf(url, headers), url, headers]);
      expect(got).toEqual(table);
    });
  }),
);
