import type { Rule } from "../../agents/briefs/seats.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { redact } from "../../evidence/redaction.ts";
import { readBlobs } from "../../git/blobs.ts";
import { fields, git, toText } from "../../git/git.ts";
import { withStore } from "../../git/private-index.ts";
import { RULES_PATH } from "../../git/checkout.ts";
import { textOfFile } from "../../text/decode.ts";

/** From before the work, or in CI from the target branch, so that work cannot loosen the rules that it is held to. */
export async function projectRules({ project, context }: ForgeState): Promise<Rule[]> {
  const base = project.target?.commit ?? context.base.tree;
  const place = withStore(project);
  const listing = await git(place, ["ls-tree", "-z", "--name-only", base, `${RULES_PATH}/`]);
  const paths = fields(listing).filter((path) => /\/[^./][^/\n]*\.md$/.test(path));
  const rules: Rule[] = [];
  await readBlobs(
    place,
    paths.map((path) => `${base}:${path}`),
    (bytes, index) => rules.push({ path: toText(paths[index] ?? ""), text: redact(textOfFile(bytes) ?? "") }),
  );
  return rules;
}
