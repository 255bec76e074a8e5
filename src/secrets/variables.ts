import { isLocalHost, isMadeUp } from "./made-up.ts";
import { isPlaceholder } from "./secret-shapes.ts";

type Variables = Record<string, string | undefined>;

const SECRET_VARIABLE =
  /(?:^|_)(?:KEY|APIKEY|TOKEN|SECRET|PASS|PW|CREDENTIALS?|AUTH|PAT|SALT)(?:_|$)|PASS(?:WORD|WD|PHRASE)/i;
const PASSWORD_VARIABLE = /(?:PASS(?:WORD|WD|PHRASE)?|SECRET)$/i;
const SETTING_ABOUT_A_SECRET =
  /_(?:FILE|PATH|DIR|SOCK|URL|URI|HOST|NAME|USER|ID|TYPE|MODE|HELPER|TTL|MS)$|^GIT_CONFIG_KEY/i;
const ABSOLUTE_OR_DOTTED_PATH = /^(?:[~.]{0,2}(?:\/[\w. @-]+)+\/?|[A-Z]:\\.*)$/;
const NUMBER = /^[-+]?[\d.]+$/;
/** A word, or a number such as the `1` of `us-east-1`. */
const WORD = /^(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,16}|v?\d{1,5}[a-z]?)$/;
const UNPRONOUNCEABLE = /[^aeiouy\d]{6}/i;
const URL_PARTS = /^[a-z][\w+.:-]*:\/\/(?:[^:/@]*(?::(.*))?@)?(\[[^\]]*\]|[^:/?]*)[^?]*(\?.*)?$/i;

/** Most of a process's environment is no secret, so a variable's name must say that it is one. */
export function secretsOfEnvironment(variables: Variables): string[] {
  return Object.entries(variables).flatMap(([name, value = ""]) => {
    const isPlain = (NUMBER.test(value) || areWords(value)) && !isChosenPassword(name, value);
    return namesSecret(name) && value.length >= 8 && !isPlain && !ABSOLUTE_OR_DOTTED_PATH.test(value) ? [value] : [];
  });
}

/** The user keeps a `.env` file out of git, so each value is a secret unless masking it would hit ordinary text. */
export function secretsOfEnvFile(variables: Variables): string[] {
  return Object.entries(variables).flatMap(([name, value = ""]) => {
    const isSetting = NUMBER.test(value) && !isChosenPassword(name, value);
    if (isSetting || isWord(value) || isPlaceholder(value) || isMadeUp(value)) return [];
    const url = URL_PARTS.exec(value);
    if (url) return secretsOfUrl(url);
    return !namesSecret(name) && areWords(value) ? [] : [value];
  });
}

/** A program may print the password without the rest of its URL. */
function secretsOfUrl([url, password = "", host = "", query = ""]: RegExpExecArray): string[] {
  const inQuery = [...query.matchAll(/=([^&]+)/g)].map(([, value = ""]) => value).filter((value) => !areWords(value));
  const parts = [password, percentDecoded(password)].filter((part) => !isMadeUp(part) && !isWord(part));
  const isLocal = isLocalHost(host) || !/[.:]/.test(host);
  return [...parts, ...inQuery, ...(isLocal ? [] : [url])].filter((secret) => !isPlaceholder(secret));
}

function percentDecoded(text: string): string {
  return text.replace(/%([0-7][\da-f])/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

function namesSecret(name: string): boolean {
  return SECRET_VARIABLE.test(name) && !SETTING_ABOUT_A_SECRET.test(name);
}

/** People choose several words, or a long number. Masking a single word would hit ordinary text. */
function isChosenPassword(name: string, value: string): boolean {
  return PASSWORD_VARIABLE.test(name) && value.length >= 8 && !isWord(value) && !isMadeUp(value);
}

function isWord(value: string): boolean {
  return WORD.test(value) && !UNPRONOUNCEABLE.test(value);
}

function areWords(value: string): boolean {
  return value.split(/[ .,:/_-]+/).every((part) => part === "" || isWord(part));
}
