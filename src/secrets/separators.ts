// What stands between a secret's name and its value. Each pattern also fits the same text inside a JSON string or a diff.
const QUOTE = String.raw`(?:(?:\\|\\{3}|\\{7})?["'])`;
const BLANK = String.raw`(?:[ \t]|\\+t)`;
const NEW_LINE = String.raw`(?:\r?\n|(?:\\+r)?\\+n)[+|-]?`;
const SPACE = `(?:${BLANK}|${NEW_LINE}){0,80}`;
const sticky = (source: string): RegExp => new RegExp(source, "iy");

/** The name's closing quote if it has one, and the sign that gives it a value. */
export const SIGN = sticky(
  String.raw`(?:(${QUOTE})\]?|\](?!:))?((?:: ?&?str(?:ing)?)?[ \t]{0,16}(?::=|=>|=(?![=~])|:(?!:))[ \t]{0,16})`,
);

/** A way to write a value apart from its name. */
export interface Separator {
  /** What the text before the name ends in. */
  before?: RegExp;
  between: RegExp;
  /** Prose and code are written this way too, so the value must hold both letters and digits. */
  isWeak?: boolean;
}

export const SEPARATORS: Separator[] = [
  // name: DB_PASSWORD, value: x, as in Kubernetes, CloudFormation and .NET's settings
  {
    before: /(?:name|key)\\*["']? ?[:=] ?\\*["']?$/i,
    between: sticky(`${QUOTE}?,?${SPACE}${QUOTE}?(?:parameter)?value${QUOTE}?${BLANK}{0,16}[:=]${BLANK}{0,16}`),
  },
  // <name>password</name><value>x</value>, and a property list's <key> and <string>
  { between: sticky(`</(?:[\\w-]{0,16}name|key)>${SPACE}<(?:[\\w-]{0,16}value|string)>`) },
  // <property name="password">x</property>
  {
    before: /<(?:property|entry|param\w*|setting|string)\b[^<>]*["']$/i,
    between: sticky(`${QUOTE}>(?:${SPACE}<value>)?`),
  },
  // <ApiKey>x</ApiKey>
  { before: /<(?:\w+:)?$/, between: sticky(String.raw`>(?:<!\[CDATA\[)?(?=[^<>\n]{1,256}(?:</|\]\]>))`) },
  // define("DB_PASSWORD", "x"), getenv("DB_PASSWORD", "x"), ["--password", "x"]
  {
    before:
      /(?:\b(?:define|set(?:Property|env|default)|put(?:env)?|getenv|env|environ\.get|ENV\.fetch)\( ?\\*["']|["']--)$/i,
    between: sticky(`${QUOTE}, ?(?=${QUOTE}(?!-))`),
  },
  // Terraform's variable "db_password" { default = "x" }
  { before: /variable \\*"$/, between: sticky(`${QUOTE} \\{[^{}]{0,200}?\\bdefault *= *`) },
  // ENV DB_PASSWORD x, and its like in Apache, nginx, fish and `aws configure`
  { before: /(?:\b(?:ENV|[Ss]et[Ee]nv|setx|fastcgi_param|configure set|set -g?x) |\bset \$)$/, between: / +(?!=)/y },
  // CREATE USER app WITH PASSWORD 'x'
  { before: /\b(?:user|role|login) \S+ (?:\w+ ){0,4}$/i, between: / (?=')/y },
  // YAML's block, and its value on a line of its own
  { between: sticky(`: [|>][-+]?${NEW_LINE}${BLANK}{1,80}`) },
  { between: sticky(String.raw`${QUOTE}?(?::| =)${NEW_LINE}${BLANK}{1,80}(?![^\s\\]{1,64}:|- )`), isWeak: true },
  // requirepass x, a row of a table, "the password is x"
  { between: sticky(String.raw`(?: is:?|${BLANK}{0,40}\|)?${BLANK}{1,40}\x60?`), isWeak: true },
];
