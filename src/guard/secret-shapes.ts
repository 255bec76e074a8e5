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
  /xox[abeprs]-[\w-]{10,}/, // Slack
  /xapp-\d-[\w-]{10,}/,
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
  /eyJ(?<![\w-]{2}eyJ(?<!\\[nrt]eyJ|\dmeyJ|%\w\weyJ))[\w-]{8,}\.[\w-]{8,}\.[\w-]*/, // JSON Web Token
];
const VENDOR_TOKEN = new RegExp(VENDOR_TOKENS.map(({ source }) => source).join("|"), "g");
/** A token starts a word. The letter that ends an escape or a colour code is not part of the word. */
const WORD_START = /(?<![A-Za-z0-9])|(?<=\\[nrtbf]|\\u\w{4}|%\w\w|\[[\d;]{0,20}m)/y;

/** Secrets known by what comes before them. The secret is the last group, and ends the match. */
const SECRETS_IN_CONTEXT = [
  /:\/\/[^\s:/@"'\\]{0,128}:([^\s/"\\]{1,256})(?=@[\w[])/g,
  /:\/\/([\w-]{32,256})(?=(?::x-oauth-basic)?@\w)/g,
  /hooks\.slack\.com\/(?:services|workflows|triggers)\/([\w/]{20,})/g,
  /\/api\/webhooks\/\d+\/([\w-]{30,})/g,
  /Bearer (?=[\w.~+/-]{0,64}\d|[\w.~+/-]{24})([\w.~+/=-]{8,})/g,
  /authorization\\*["']?[:=,] ?\\*["']?(?:bearer|basic|token|bot|apikey|negotiate) (?![a-z]{1,15}\b(?![+/=]) )([\w.~+/=-]{6,})/gi,
  /cookie\\*["']?: ?\[?\\*["']?([\w.-]{1,64}=[^\s"'\\`][^\r\n"'\\`]*)/gi,
  /curl [^\n]{0,300}?(?<= )(?:-u ?|--(?:proxy-)?user[ =])\\*["']?[^\s:"'\\]{0,128}:([^\s"'\\`]+)/g,
  /(?:mysql\w{0,5} [^\n]{0,200}? -p|sshpass -p ?|docker login[^\n]{0,200}? -p )\\*["']?([^\s"'\\`]+)/g,
  /--(?:password|token|api-key|secret|client-secret) \\*["']?(?=[^\s"'\\]{0,64}\d)([^\s"'\\`-][^\s"'\\`]{5,})/g,
  /login \S{1,128} password (?=\S{0,64}\d)([^\s"'\\`]+)/g,
  /[?&](?:sig|X-(?:Amz|Goog)-Signature)=([\w%+/=-]{20,})/g,
];

/** A variable, a template slot, a row of stars, or a mask that is already there. */
export function isPlaceholder(value: string): boolean {
  return /^(?:\$(?:[{(]|[A-Z_][A-Z\d_]*\b|[a-z_][A-Za-z_]*\b|\d$)|[#%]?\{|%(?:\w+%|[sv(])|<[\w -]+>|[*xX.…]+$|\[REDACTED\])/.test(
    value,
  );
}

export function findShapedSecrets(text: string): Span[] {
  const spans: Span[] = [];
  for (const match of text.matchAll(VENDOR_TOKEN)) {
    WORD_START.lastIndex = match.index;
    if (WORD_START.test(text)) spans.push({ start: match.index, end: match.index + match[0].length });
  }
  for (const pattern of SECRETS_IN_CONTEXT) {
    for (const match of text.matchAll(pattern)) {
      const secret = match[1] ?? "";
      const end = match.index + match[0].length;
      if (!isPlaceholder(secret.replace(/^[\w.-]+=(?=[$<{])/, ""))) spans.push({ start: end - secret.length, end });
    }
  }
  return spans;
}

export const PRIVATE_KEY_HEADER = /-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----/g;
/** Room for a log prefix or an encrypted key's headers between two lines of a key. */
const WIDEST_GAP_IN_KEY = 200;
const ONLY_LINE_BREAK = /^(?:[\s"',+>#-]|\\+[nr"])*$/;

/** Masks the base64 after a header, line by line, so a key that was cut short is caught and code that names a header is not. */
export function findPrivateKeys(text: string): Span[] {
  const spans: Span[] = [];
  const words = /-----(?:END|BEGIN)|\\+(?:u\w{4}|[^/\\])|([A-Za-z0-9/=](?:[A-Za-z0-9+/=]|\\\/){0,8192})/g;
  for (const header of text.matchAll(PRIVATE_KEY_HEADER)) {
    let end = header.index + header[0].length;
    let afterFullLine = false;
    words.lastIndex = end;
    for (let word = words.exec(text); word && word.index - end <= WIDEST_GAP_IN_KEY; word = words.exec(text)) {
      if (word[0].startsWith("-")) break;
      if (!word[1]) continue;
      const isFullLine = looksLikeKeyMaterial(word[1]);
      const isLastLine =
        (afterFullLine && ONLY_LINE_BREAK.test(text.slice(end, word.index))) ||
        /^(?:[\s"',+-]|\\+[nr"]){0,16}-----END/.test(text.slice(words.lastIndex, words.lastIndex + 48));
      if (!isFullLine && !isLastLine) continue;
      afterFullLine = isFullLine;
      end = words.lastIndex;
      spans.push({ start: text[word.index - 1] === "\\" && word[1][0] === "/" ? word.index + 1 : word.index, end });
    }
  }
  return spans;
}

function looksLikeKeyMaterial(word: string): boolean {
  return /[A-Z]/.test(word) && (word.length >= 40 || (word.length >= 16 && /\d|^MI/.test(word)));
}
