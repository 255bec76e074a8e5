import type { SecretSpan } from "./rules.ts";

const LOCAL_HOST = /^(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|host\.docker\.internal|[\w.-]+\.localhost)$/i;
const HOST =
  /(?<=:\/\/)[\w.-]+(?![\w.-]*(?::[^\s/]*)?@)|\[::1\]|\blocalhost\b|\b\d+(?:\.\d+){3}\b|(?<= -h ?|host[= ])[\w.-]+/gi;
const END_OF_STATEMENT = /[.;!?] |, (?=[a-z])| but |&&|\n/;
const LONGEST_STATEMENT = 400;
const FILLER =
  /p[a@4]ss(?:w[o0]rd|wd)?|pwd?|s[e3]cr[e3]t|secure|token|key|api|test(?:ing)?|demo|example|sample|dummy|fake|wrong|bad|invalid|incorrect|correct|right|good|valid|new|old|my|your|some|not|here|local|dev|admin|root|user|guest|postgres|mysql|redis|change[_-]?(?:me|it|this)|hunter|foo|bar|baz|abc(?:def?)?|xyz|x{3,}|open|sesame|letmein|qwerty|super|strong|long|short|weak|horse|battery|staple|alice|bob/gi;

export function isLocalHost(host: string): boolean {
  return LOCAL_HOST.test(host);
}

/** Such as `hunter2`, `wrong-password` or `Test1234!`: stock words, with nothing beside them but a count and punctuation. */
export function isMadeUp(value: string): boolean {
  return /^(?:\d|0?12(?:3(?:4(?:5(?:6(?:7(?:8(?:90?)?)?)?)?)?)?)?)?$/.test(
    value.replace(FILLER, "").replace(/[ !._-]/g, ""),
  );
}

/** Whether the URL, or else the command or sentence, that holds the secret names this machine and no other. */
export function isForLocalService(text: string, { start, end }: SecretSpan): boolean {
  const after = text.slice(end, end + LONGEST_STATEMENT).split(END_OF_STATEMENT)[0] ?? "";
  const ofUrl = /^@(\[[^\]]*\]|[\w.-]*\w)/.exec(after)?.[1];
  if (ofUrl !== undefined) return isLocalHost(ofUrl);
  const earlier = text.slice(Math.max(0, start - LONGEST_STATEMENT), start);
  const before = earlier.split(END_OF_STATEMENT).at(-1) ?? "";
  const hosts = `${before} ${after}`.match(HOST) ?? [];
  return hosts.length > 0 && hosts.every(isLocalHost);
}
