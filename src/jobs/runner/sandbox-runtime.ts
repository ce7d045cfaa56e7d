// The package's index offers only its manager, which has one policy for a whole process and mounts of its own. So its
// parts are taken from its inner modules, here and nowhere else. A test fails when its version changes.
export { matchesDomainPatternWithPort } from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
export { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
export {
  canonicalizeHost,
  connectViaParentProxy,
  dialDirect,
  isValidHost,
  proxyAuthHeader,
  resolveParentProxy,
  selectParentProxyUrl,
  shouldBypassParentProxy,
  stripHopByHop,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
export { createResolvedAddressGuard } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
