export const MASK = "[REDACTED]";

export interface Span {
  start: number;
  end: number;
  /** Goes around the mask where it stands for a bare JSON value. */
  quote?: string;
}

// No pattern here takes a bare double quote or half of an escape, which is what keeps JSON valid.
const VENDOR_TOKENS = [
  /gh[pousr]_[A-Za-z0-9]{20,}/, // GitHub
  /github_pat_\w{20,}/,
  /gl(?:pat|dt|rt|ptt|cbt)-[\w-]{20,}/, // GitLab
  /glsa_\w{32,}/, // Grafana
  /gsk_[A-Za-z0-9]{40,}/, // Groq
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}/, // Anthropic, OpenAI, OpenRouter
  /sk-[A-Za-z0-9]{20,}/,
  /[sr]k_(?:live|test)_[A-Za-z0-9]{16,}/, // Stripe
  /whsec_[A-Za-z0-9+/=]{24,}/,
  /xox[abeprs]-[\w-]{15,}/, // Slack
  /xapp-\d-[\w-]{15,}/,
  /xai-[A-Za-z0-9]{40,}/,
  /A[KS]IA[A-Z0-9]{16}\b/, // AWS
  /AIza[\w-]{30,}/, // Google
  /ya29\.[\w-]{20,}/,
  /GOCSPX-[\w-]{20,}/,
  /npm_[A-Za-z0-9]{30,}/,
  /pypi-AgE[\w-]{30,}/,
  /rubygems_[a-f0-9]{48}/,
  /hf_[A-Za-z0-9]{30,}/, // Hugging Face
  /hv[sb]\.[\w-]{24,}/, // Vault
  /SG\.[\w-]{16,32}\.[\w-]{16,}/, // SendGrid
  /shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32,}/, // Shopify
  /do[opr]_v1_[a-f0-9]{64}/, // DigitalOcean
  /dckr_pat_[\w-]{20,}/, // Docker Hub
  /dapi[a-f0-9]{32}/, // Databricks
  /lin_api_[A-Za-z0-9]{32,}/, // Linear
  /ntn_[A-Za-z0-9]{40,}/, // Notion
  /sbp_[a-f0-9]{40}/, // Supabase
  /ATATT3[\w=-]{40,}/, // Atlassian
  /AGE-SECRET-KEY-1[A-Z0-9]{50,}/,
  /eyJ(?<=(?:^|[^\w-]|\\[nrt]|%\w\w|\[[\d;]{0,20}m)eyJ)[\w-]{8,}\.[\w-]{8,}\.[\w-]*/, // JSON Web Token
];
/** An open-ended repeat overflows the matcher's stack on a word of many megabytes, so each gets a limit. */
const VENDOR_TOKEN = new RegExp(VENDOR_TOKENS.map(({ source }) => source.replaceAll(",}", ",8192}")).join("|"), "g");
/** A token starts a word. The letter that ends an escape or a colour code is not part of the word. */
const WORD_START = /(?<![A-Za-z0-9])|(?<=\\[nrtbf]|\\u\w{4}|%\w\w|\[[\d;]{0,20}m)/y;

/** Secrets known by what comes before them. The secret is the last group, and ends the match. */
const SECRETS_IN_CONTEXT = [
  /:\/\/(?:[^\s:/@"'\\]{0,128}:|(?=[\w-]{32,256}@))([^\s/"\\]{1,256})(?=@[\w[])/g,
  /hooks\.slack\.com\/(?:services|workflows|triggers)\/([\w/]{20,8192})/g,
  /\/api\/webhooks\/\d+\/([\w-]{30,8192})/g,
  /Bearer (?=[\w.~+/-]{0,64}\d|[\w.~+/-]{24})([\w.~+/=-]{8,8192})/g,
  /authorization(?:\\*["'])?[:=,] ?(?:\\*["'])?(?:bearer|basic|token|bot|apikey|negotiate) (?![a-z]{1,15}\b(?![+/=]) )([\w.~+/=-]{6,8192})/gi,
  /curl [^\n]{0,300}?(?<= )(?:-u ?|--(?:proxy-)?user[ =])(?:\\*["'])?[^\s:"'\\]{0,128}:([^\s"'\\`]+)/g,
  /(?:mysql\w{0,5} [^\n]{0,200}? -p|sshpass -p ?|docker login[^\n]{0,200}? -p )(?:\\*["'])?([^\s"'\\`]+)/g,
  /--(?:password|token|api-key|secret|client-secret) (?:\\*["'])?(?=[^\s"'\\]{0,64}\d)([^\s"'\\`-][^\s"'\\`]{5,8192})/g,
  /login \S{1,128} password (?=\S{0,64}\d)([^\s"'\\`]+)/g,
  /IDENTIFIED (?:WITH \w+ )?BY '([^\s'"\\]{4,256})(?=')/g,
  /"(?:[dpq]|d[pq]|qi)\\*": ?\\*"(?=[\w-]{0,40}_|[\w-]{0,40}[A-Z]{2})([\w-]{43,8192})(?=\\*")/g, // JSON Web Key
  /[?&](?:sig|X-(?:Amz|Goog)-Signature)=([\w%+/=-]{20,8192})/g,
];

const COOKIE_HEADER = /cookie(?:\\*["'])?: ?\[?(?:\\*["'])?(?=[\w.-]{1,64}=)/gi;
const COOKIE = /[\w.-]{1,64}=([^\s;"'\\`]{0,8192})(; ?)?/y;

/** A variable, a template slot, a row of stars, or a mask that is already there. */
export function isPlaceholder(value: string): boolean {
  return /^(?:\$(?:[{(]|[A-Z_][A-Z\d_]*\b|[a-z_][A-Za-z_]*\b|\d$)|[#%]?\{|%(?:\w+%|[sv(]|\d\$s)|<[\w -]+>|[*xX.…]+$|\[REDACTED\])/.test(
    value,
  );
}

export function findVendorTokens(text: string): Span[] {
  const spans: Span[] = [];
  for (const match of text.matchAll(VENDOR_TOKEN)) {
    WORD_START.lastIndex = match.index;
    if (WORD_START.test(text)) spans.push({ start: match.index, end: match.index + match[0].length });
  }
  return spans;
}

export function findSecretsInContext(text: string): Span[] {
  const spans: Span[] = [];
  for (const pattern of SECRETS_IN_CONTEXT) {
    for (const match of text.matchAll(pattern)) {
      const secret = match[1] ?? "";
      const end = match.index + match[0].length;
      if (!isPlaceholder(secret)) spans.push({ start: end - secret.length, end });
    }
  }
  return spans;
}

/** The value of each cookie. Its name and its attributes are what a reviewer must see. */
export function findCookies(text: string): Span[] {
  const spans: Span[] = [];
  for (const header of text.matchAll(COOKIE_HEADER)) {
    const isSingle = /set-?$/i.test(text.slice(Math.max(0, header.index - 4), header.index));
    COOKIE.lastIndex = header.index + header[0].length;
    for (let cookie = COOKIE.exec(text); cookie; cookie = COOKIE.exec(text)) {
      const [, value = "", separator = ""] = cookie;
      const end = COOKIE.lastIndex - separator.length;
      if (value && !isPlaceholder(value)) spans.push({ start: end - value.length, end });
      if (isSingle || !separator) break;
    }
  }
  return spans;
}
