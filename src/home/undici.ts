// Loaded only where there is a proxy.
export { EnvHttpProxyAgent, fetch } from 'undici';
