import { endOf, type SecretRule, type SecretSpan } from "./rules.ts";

// No pattern here takes a bare double quote or half of an escape, which is what keeps JSON valid.
/** Each kind of token: its prefixes, and the rest of it. */
const VENDOR_TOKENS: Record<string, RegExp> = {
  "ghp_ gho_ ghu_ ghs_ ghr_": /[A-Za-z0-9]{20,}/, // GitHub
  github_pat_: /\w{20,}/,
  "glpat- gldt- glrt- glptt- glcbt-": /[\w-]{20,}/, // GitLab
  glsa_: /\w{32,}/, // Grafana
  "gsk_ xai- ntn_": /[A-Za-z0-9]{40,}/, // Groq, xAI, Notion
  "sk-": /(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z0-9]{20,}/, // Anthropic, OpenAI, OpenRouter
  "sk_live_ sk_test_ rk_live_ rk_test_": /[A-Za-z0-9]{16,}/, // Stripe
  whsec_: /[A-Za-z0-9+/=]{24,}/,
  xox: /[abeprs]-[\w-]{15,}/, // Slack
  "xapp-": /\d-[\w-]{15,}/,
  "AKIA ASIA": /[A-Z0-9]{16}\b/, // AWS
  "AIza pypi-AgE": /[\w-]{30,}/, // Google, PyPI
  "ya29. GOCSPX- dckr_pat_": /[\w-]{20,}/, // Google, Docker Hub
  "npm_ hf_": /[A-Za-z0-9]{30,}/, // npm, Hugging Face
  rubygems_: /[a-f0-9]{48}/,
  "hvs. hvb.": /[\w-]{24,}/, // Vault
  "SG.": /[\w-]{16,32}\.[\w-]{16,}/, // SendGrid
  "shpat_ shpca_ shppa_ shpss_": /[a-fA-F0-9]{32,}/, // Shopify
  "doo_v1_ dop_v1_ dor_v1_": /[a-f0-9]{64}/, // DigitalOcean
  dapi: /[a-f0-9]{32}/, // Databricks
  lin_api_: /[A-Za-z0-9]{32,}/, // Linear
  sbp_: /[a-f0-9]{40}/, // Supabase
  ATATT3: /[\w=-]{40,}/, // Atlassian
  "AGE-SECRET-KEY-1": /[A-Z0-9]{50,}/,
  eyJ: /(?<=(?:^|[^\w-]|\\[nrt]|%\w\w|\[[\d;]{0,20}m)eyJ)[\w-]{8,}\.[\w-]{8,}\.[\w-]*/, // JSON Web Token
};
/** A token starts a word. The letter that ends an escape or a colour code is not part of the word. */
const WORD_START = /(?<![A-Za-z0-9])|(?<=\\[nrtbf]|\\u\w{4}|%\w\w|\[[\d;]{0,20}m)/y;

/** Secrets known by what comes before them. The secret is the last group, and ends the match. */
const SECRETS_IN_CONTEXT: Record<string, RegExp> = {
  "://": /(?:[^\s:/@"'\\]{0,128}:|(?=[\w-]{32,256}@))([^\s/"\\]{1,256})(?=@[\w[])/,
  "hooks.slack.com": /\/(?:services|workflows|triggers)\/([\w/]{20,})/,
  "/api/webhooks/": /\d+\/([\w-]{30,})/,
  Bearer: / (?=[\w.~+/-]{0,64}\d|[\w.~+/-]{24})([\w.~+/=-]{8,})/,
  authorization:
    /(?:\\*["'])?[:=,] ?(?:\\*["'])?(?:bearer|basic|token|bot|apikey|negotiate) (?![a-z]{1,15}\b(?![+/=]) )([\w.~+/=-]{6,})/i,
  curl: / [^\n]{0,300}?(?<= )(?:-u ?|--(?:proxy-)?user[ =])(?:\\*["'])?[^\s:"'\\]{0,128}:([^\s"'\\`]+)/,
  mysql: /\w{0,5} [^\n]{0,200}? -p(?:\\*["'])?([^\s"'\\`]+)/,
  sshpass: / -p ?(?:\\*["'])?([^\s"'\\`]+)/,
  docker: / login[^\n]{0,200}? -p (?:\\*["'])?([^\s"'\\`]+)/,
  "--password --token --api-key --secret --client-secret":
    / (?:\\*["'])?(?=[^\s"'\\]{0,64}\d)([^\s"'\\`-][^\s"'\\`]{5,})/,
  login: / \S{1,128} password (?=\S{0,64}\d)([^\s"'\\`]+)/,
  IDENTIFIED: / (?:WITH \w+ )?BY '([^\s'"\\]{4,256})(?=')/,
  "sig= X-Amz-Signature= X-Goog-Signature=": /(?<=[?&][\w-]{3,16}=)([\w%+/=-]{20,})/,
  // The private parts of a JSON Web Key
  '"d" "p" "q" "d\\ "p\\ "q\\ "dp "dq "qi': /\\*"?: ?\\*"(?=[\w-]{0,40}(?:_|[A-Z]{2}))([\w-]{43,})(?=\\*")/,
};

const COOKIE = /[\w.-]{1,64}=([^\s;"'\\`]{0,8192})(; ?)?/y;

export const SHAPE_RULES: SecretRule[] = [
  ...Object.entries(VENDOR_TOKENS).map(([keywords, rest]) => ({ keywords, rest, read: readToken })),
  ...Object.entries(SECRETS_IN_CONTEXT).map(([keywords, rest]) => ({ keywords, rest, read: readLastGroup })),
  { keywords: "cookie", rest: /(?:\\*["'])?: ?\[?(?:\\*["'])?(?=[\w.-]{1,64}=)/i, read: readCookies },
];

/** A variable, a template slot, a row of stars, or a mask that is already there. */
export function isPlaceholder(value: string): boolean {
  return /^(?:\$(?:[{(]|[A-Z_][A-Z\d_]*\b|[a-z_][A-Za-z_]*\b|\d$)|[#%]?\{|%(?:\w+%|[sv(]|\d\$s)|<[\w -]+>|[*xX.…]+$|\[REDACTED\])/.test(
    value,
  );
}

function readToken(text: string, match: RegExpExecArray, spans: SecretSpan[]): void {
  WORD_START.lastIndex = match.index;
  if (WORD_START.test(text)) spans.push({ start: match.index, end: endOf(match), isCertain: true });
}

function readLastGroup(_text: string, match: RegExpExecArray, spans: SecretSpan[]): void {
  const [, secret = ""] = match;
  if (!isPlaceholder(secret)) spans.push({ start: endOf(match) - secret.length, end: endOf(match) });
}

/** Only the value of each cookie. Its name and its attributes are what a reviewer must see. */
function readCookies(text: string, header: RegExpExecArray, spans: SecretSpan[]): void {
  const hasAttributes = /set-?$/i.test(text.slice(Math.max(0, header.index - 4), header.index));
  COOKIE.lastIndex = endOf(header);
  for (let cookie = COOKIE.exec(text); cookie; cookie = COOKIE.exec(text)) {
    const [, value = "", separator = ""] = cookie;
    const end = COOKIE.lastIndex - separator.length;
    if (value && !isPlaceholder(value)) spans.push({ start: end - value.length, end });
    if (hasAttributes || !separator) break;
  }
}
