const LOCAL_HOST =
  /^(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|host\.docker\.internal|[\w.-]+\.localhost|\$\{?\w+\}?)$/i;
const FILLER =
  /pass(?:word|wd)?|pwd?|secret|token|key|api|test(?:ing)?|demo|example|sample|dummy|fake|wrong|bad|invalid|incorrect|correct|right|good|valid|new|old|my|your|some|not|here|local|dev|admin|root|user|guest|postgres|mysql|redis|change_?(?:me|it|this)|hunter|foo|bar|baz|abc(?:def?)?|xyz|x{3,}|open|sesame|letmein|qwerty|super|strong|long|short|weak|horse|battery|staple|alice|bob/gi;

export function isLocalHost(host: string): boolean {
  return LOCAL_HOST.test(host);
}

/** Such as `hunter2`, `wrong-password` or `Test1234!`: stock words, with nothing beside them but a count and punctuation. */
export function isMadeUp(value: string): boolean {
  return /^(?:\d|0?12(?:3(?:4(?:5(?:6(?:7(?:8(?:90?)?)?)?)?)?)?)?)?$/.test(
    value.replace(FILLER, "").replace(/[ !._-]/g, ""),
  );
}
