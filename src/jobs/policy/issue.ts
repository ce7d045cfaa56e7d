import { generateKeyPair, randomBytes } from 'node:crypto';
import { isIP } from 'node:net';
import { promisify } from 'node:util';
import forge from 'node-forge';
import type { Certificate } from '../launch.js';

const { pki, md } = forge;
const DNS_NAME = 2;
const IP_ADDRESS = 7;

/** A certificate for these hosts, from a new authority whose key is dropped, so that it can vouch for no other. */
export async function issue(names: string[], validity: forge.pki.Certificate['validity']): Promise<Certificate> {
  const [authorityKeys, serverKeys] = await Promise.all([makeKeys(), makeKeys()]);
  const issuer = `Nightshift jobs ${randomBytes(4).toString('hex')}`;
  const sign = (subject: string, publicKey: string, extensions: object[]): forge.pki.Certificate => {
    const certificate = pki.createCertificate();
    certificate.publicKey = pki.publicKeyFromPem(publicKey);
    certificate.serialNumber = `01${randomBytes(15).toString('hex')}`;
    certificate.validity = validity;
    certificate.setSubject([{ name: 'commonName', value: subject }]);
    certificate.setIssuer([{ name: 'commonName', value: issuer }]);
    certificate.setExtensions([{ name: 'subjectKeyIdentifier' }, ...extensions]);
    certificate.sign(pki.privateKeyFromPem(authorityKeys.privateKey), md.sha256.create());
    return certificate;
  };
  const authority = sign(issuer, authorityKeys.publicKey, [
    { name: 'basicConstraints', critical: true, cA: true, pathLenConstraint: 0 },
    { name: 'keyUsage', critical: true, keyCertSign: true },
  ]);
  const altNames = names.map((name) => (isIP(name) ? { type: IP_ADDRESS, ip: name } : { type: DNS_NAME, value: name }));
  const server = sign('Package registries', serverKeys.publicKey, [
    { name: 'keyUsage', critical: true, digitalSignature: true, keyEncipherment: true },
    { name: 'extKeyUsage', serverAuth: true },
    { name: 'subjectAltName', altNames },
    // Python 3.13 and later insist on it.
    { name: 'authorityKeyIdentifier', keyIdentifier: authority.generateSubjectKeyIdentifier().getBytes() },
  ]);
  return { authority: pki.certificateToPem(authority), cert: pki.certificateToPem(server), key: serverKeys.privateKey };
}

const makeKeys = (): Promise<{ publicKey: string; privateKey: string }> =>
  promisify(generateKeyPair)('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs1', format: 'pem' },
  });
