// A run of unbounded length only ever ends a pattern, so a match never fails after one and matching stays linear.
const atLeast = (count: number, characters: string): string => `${characters}{${count}}${characters}*`;
const exactly = (count: number, characters: string): string => `${characters}{${count}}(?![A-Za-z0-9])`;
const ALNUM = '[A-Za-z0-9]';
const URLSAFE = '[\\w-]';
const BASE64 = '[A-Za-z0-9+/=]';
const HEX = '[a-f0-9]';

/** What it is, its fixed start, and its random part. Neither pattern captures. */
export type Shape = [name: string, prefix: string, body: string];

/** Tokens whose start is so distinctive that they count even in the middle of a word. */
export const UNMISTAKABLE: Shape[] = [
  ['an Anthropic key', 'sk-ant-', atLeast(20, URLSAFE)],
  ['a GitHub token', 'gh[pousr]_', atLeast(30, ALNUM)],
  ['a GitHub token', 'github_pat_', atLeast(30, '\\w')],
];

/** Tokens that count at the start of a word. */
export const TOKENS: Shape[] = [
  ['an OpenAI key', 'sk-(?:proj|svcacct|admin|None)-', atLeast(20, URLSAFE)],
  ['an OpenRouter key', 'sk-or-v1-', atLeast(32, ALNUM)],
  ['an API key', 'sk-', atLeast(32, ALNUM)],
  ['a Groq key', 'gsk_', atLeast(48, ALNUM)],
  ['an xAI key', 'xai-', atLeast(60, ALNUM)],
  ['a Perplexity key', 'pplx-', atLeast(40, ALNUM)],
  ['a Hugging Face token', 'hf_', exactly(34, ALNUM)],
  ['a Replicate token', 'r8_', exactly(37, ALNUM)],
  ['an AWS access key id', 'A[KS]IA', exactly(16, '[A-Z0-9]')],
  ['an Amazon Bedrock key', 'ABSKQmVkcm9ja', atLeast(60, BASE64)],
  ['a Google API key', 'AIza', exactly(35, URLSAFE)],
  ['a Google client secret', 'GOCSPX-', atLeast(24, URLSAFE)],
  ['a Google access token', 'ya29\\.', atLeast(40, '[\\w.-]')],
  ['an Azure key', '(?:Account|SharedAccess)Key=', atLeast(40, BASE64)],
  ['a DigitalOcean token', 'do[opr]_v1_', atLeast(64, HEX)],
  ['a Heroku key', 'HRKU-', atLeast(36, URLSAFE)],
  ['a Fly.io token', 'fm2_', atLeast(100, '[\\w+/=-]')],
  ['a Vercel token', 'vc[piark]_', atLeast(40, ALNUM)],
  ['a Netlify token', 'nfp_', atLeast(36, ALNUM)],
  ['a Supabase key', 'sbp_|sb_secret_', atLeast(30, URLSAFE)],
  ['a PlanetScale token', 'pscale_(?:tkn|pw|oauth)_', atLeast(32, URLSAFE)],
  ['a Databricks token', 'dapi', exactly(32, HEX)],
  ['a GitLab token', 'gl(?:pat|rt|dt|ptt|cbt|oas)-', atLeast(20, URLSAFE)],
  ['an Atlassian token', 'ATATT3', atLeast(100, '[\\w=-]')],
  ['an npm token', 'npm_', exactly(36, ALNUM)],
  ['a PyPI token', 'pypi-AgE', atLeast(50, URLSAFE)],
  ['a RubyGems key', 'rubygems_', atLeast(48, HEX)],
  ['a NuGet key', 'oy2', exactly(43, '[a-z0-9]')],
  ['a Docker token', 'dckr_[po]at_', atLeast(24, URLSAFE)],
  ['a Slack token', 'xox[abeoprs]-|xapp-', atLeast(20, URLSAFE)],
  ['a Slack webhook', 'hooks\\.slack\\.com/(?:services|workflows|triggers)/', atLeast(30, '[A-Za-z0-9/]')],
  ['a Discord webhook', 'discord(?:app)?\\.com/api/webhooks/\\d{15,22}/', atLeast(50, URLSAFE)],
  ['a Telegram bot token', '(?:bot)?\\d{8,10}:AA', exactly(33, URLSAFE)],
  ['a Stripe key', '[sr]k_(?:live|test)_', atLeast(20, ALNUM)],
  ['a webhook secret', 'whsec_', atLeast(30, BASE64)],
  ['a Square token', 'sq0(?:atp|csp)-', atLeast(22, URLSAFE)],
  ['a Shopify token', 'shp(?:at|ca|pa|ss)_', atLeast(32, ALNUM)],
  ['a SendGrid key', 'SG\\.', `${URLSAFE}{22}\\.${atLeast(40, URLSAFE)}`],
  ['a Brevo key', 'xkeysib-', atLeast(64, URLSAFE)],
  ['a Twilio key', 'SK', exactly(32, HEX)],
  ['a Linear key', 'lin_api_', atLeast(32, ALNUM)],
  ['a Notion token', 'ntn_', atLeast(40, ALNUM)],
  ['a Figma token', 'figd_', atLeast(36, URLSAFE)],
  ['a Postman key', 'PMAK-', atLeast(50, '[a-f0-9-]')],
  ['a Sentry token', 'sntry[su]_', atLeast(40, '[\\w+/=]')],
  ['a Grafana token', 'glsa_|glc_', atLeast(32, '[\\w+/=]')],
  ['a New Relic key', 'NRAK-', exactly(27, '[A-Z0-9]')],
  ['a Vault token', 'hv[sbr]\\.', atLeast(24, URLSAFE)],
  ['a Terraform token', 'atlasv1\\.', atLeast(60, URLSAFE)],
  ['a Pulumi token', 'pul-', exactly(40, HEX)],
  ['a Doppler token', 'dp\\.(?:pt|ct|sa|st(?:\\.[\\w-]{1,35})?)\\.', atLeast(40, ALNUM)],
  ['a 1Password token', 'ops_eyJ', atLeast(100, '[\\w+/=-]')],
  ['a Tailscale key', 'tskey-', atLeast(30, URLSAFE)],
  ['an age key', 'AGE-SECRET-KEY-1', atLeast(58, '[A-Z0-9]')],
  // The lookbehind lets a run of these characters be tried only once.
  ['a signed web token', '(?<![_-])eyJ', `${URLSAFE}{10,2000}\\.eyJ${URLSAFE}{10,8000}\\.${atLeast(20, URLSAFE)}`],
];
