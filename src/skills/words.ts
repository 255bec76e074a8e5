import { stemmer } from "stemmer";

/** Words that any two texts share, so they say nothing about a match. */
const COMMON_WORDS = new Set(
  `about after all also am an and any are as at be been before being both but by can could did do does each for from had
  has have he her here his how if in into is it its just may me more most must my no not of on once one only or other our
  out over please she should so some such than that the their them then there these they this those through to too up us
  use used uses using very via was we were what when where which while who why will with would you your
  add make need needs new want skill skills
  con de del des el en et la las le les los para por pour que un una une das der die ein eine für mit und
  для из как на не по что это 一个 使用 可以 我们 这个 进行 需要`.split(/\s+/),
);

/** Scripts in which a space does not end a word. Korean has spaces, but joins its particles to the word. */
const UNSPACED_RUN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]{1,200}/gu;
const LONE_CHARACTER = /^(?![的了和与为在把是给])\p{sc=Han}$/u;
const KOREAN_PARTICLE = /(?<=..)(?:해주세요|하세요|합니다|에서|으로|하는|하고|하기|[을를이가은는의에로와과])$/;
const WORD = /[\p{L}\p{N}\p{M}]+(?:\+\+|#(?!\w))?/gu;

const stems = new Map<string, string>();

/** How many distinct words of a task can tell one skill from another, and which of them a skill's text has too. */
export function wordsOfTask(task: string): { count: number; sharedWith: (text: string) => string[] } {
  const own = split(task);
  const isTelling = (word: string): boolean => word.length > 1 && !COMMON_WORDS.has(word);
  // Each by its stem, so that `servers` meets `server`.
  const spaced = new Map(own.words.filter(isTelling).map((word) => [stemOf(word), word]));
  // Only the task goes through the segmenter, which is slow; its words are then looked for inside each skill's text.
  const unspaced = [...new Set(segment(own.runs).filter(isTelling))];
  const sharedWith = (text: string): string[] => {
    const { words, runs } = split(text);
    const shared = new Set(words.flatMap((word) => spaced.get(stemOf(word)) ?? []));
    return [...shared, ...unspaced.filter((word) => runs.some((run) => run.includes(word)))];
  };
  return { count: spaced.size + unspaced.length, sharedWith };
}

/** Thousands of skills use the same few thousand words, and stemming is slow. A short word is left as it is: `ios`, `aws`. */
function stemOf(word: string): string {
  const stem = stems.get(word) ?? (word.length > 3 ? stemmer(word) : word);
  stems.set(word, stem);
  return stem;
}

function split(text: string): { words: string[]; runs: string[] } {
  const plain = text.normalize("NFKC").toLowerCase();
  return { words: plain.replace(UNSPACED_RUN, " ").match(WORD) ?? [], runs: plain.match(UNSPACED_RUN) ?? [] };
}

/** Words all in hiragana are mostly grammar, and are dropped. */
function segment(runs: string[]): string[] {
  if (runs.length === 0) return [];
  const segmenter = new Intl.Segmenter("en", { granularity: "word" });
  return runs
    .flatMap((run) => joinLoneCharacters(Array.from(segmenter.segment(run), (word) => word.segment)))
    .map((word) => word.replace(KOREAN_PARTICLE, ""))
    .filter((word) => !/^\p{sc=Hiragana}+$/u.test(word));
}

/** The segmenter's dictionary lacks many technical terms, such as 缓存, and gives their characters one by one. */
function joinLoneCharacters(words: string[]): string[] {
  return words.map((word, index) => {
    const next = words[index + 1] ?? "";
    return LONE_CHARACTER.test(word) && LONE_CHARACTER.test(next) ? word + next : word;
  });
}
