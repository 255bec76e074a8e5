/** The word for a password in languages that write it in plain Latin letters. */
const PASSWORD_WORD =
  /\b(?:pass ?(?:words?|wort|ord|phrase|code)|\w*kennwort|\w*wachtwoord|mot de passe|contrasen\w+|clave|senha|palavra-passe|hesl[oa]|geslo|lozinka|parol[ae]\w?|pasahitz\w*|salasana|(?:adgangs|løsen)kode|kodeord|sandi|kata laluan|nenosiri|wagwoord|secret|key)\b/i;
const MESSAGE_WORD = /\b(?:must|should|required|least|characters|please|enter|invalid|cannot|match)\b/i;
/** `forgotPassword` names something that a user does or sees, and holds no password. */
const NAME_OF_AN_ACTION =
  /(?:forgot(?:ten)?|lost|reset|change|show|hide|toggle|enter|invalid|wrong|incorrect|missing|weak|update|recover|copy|generate|(?<![a-z])(?:set|no))[_.-]?(?:your)?[_.-]?(?:pass|secret|token|api)/i;
const WORDS = /^[¿¡]?\p{L}[\p{L}\p{M}\p{Cf}\p{Zs},.:!?'’()/？؟：。、-]*$/u;
const SENTENCE = /^[¿¡]?\p{L}\S*(?: \S+){2,}$/u;
const FIELD_NAME =
  /^[#._]?(?:(?:pass(?:word|phrase)?|secret|token|api|key|new|old|current|confirm(?:ation)?|reset|forgot|change|auth|user|login|form|field|input|label|errors?|invalid|hash|here)[_.-]?)+$/i;
const ROUTE = /^\/[a-z:{][A-Za-z:{}/_.-]*(?:\/v\d\/[A-Za-z:{}/_.-]*)?$|^(?:https?:\/\/|file:|workspace:)[^@?]*$/;
const VALIDATION_RULE =
  /^(?:(?:required\w*|nullable|sometimes|bail|string|confirmed|current_password|(?:min|max|size|between|same|different|regex|length|min_length)[:=[][^|]*)(?:[|,] ?|$))+(?:(?<=\|)[a-z_|:\d]+)?$|^\/?\^?\(\?=|^\/?\^.*[\]}+*)]\$\/?$/;
const TEMPLATE_OR_MARKUP = /\{\{|%\d\$s|%\(\w+\)s|^<\w+[ >]|^['"] ?[+.)] |^\w*\[\w+=|^(?:\\u\w{4})+$/;

/** Whether what a secret's name is given is text about a secret: a label, a translation, a route, a rule or a template. */
export function isOrdinaryText(name: string, value: string): boolean {
  if (TEMPLATE_OR_MARKUP.test(value) || VALIDATION_RULE.test(value) || FIELD_NAME.test(value)) return true;
  if (ROUTE.test(value)) return !/[A-Z].*[A-Z].*[A-Z].*[A-Z]/.test(value);
  if (SENTENCE.test(value) && MESSAGE_WORD.test(value)) return true;
  if (!WORDS.test(value)) return false;
  if (NAME_OF_AN_ACTION.test(name) && /^[^a-z]| /.test(value)) return true;
  // No program shows the value of `DB_PASSWORD` to its users.
  if (name === name.toUpperCase() && !value.includes(" ")) return false;
  return /[^\0-\x7f]/.test(value) || (PASSWORD_WORD.test(value) && /^[A-Z]| /.test(value));
}
