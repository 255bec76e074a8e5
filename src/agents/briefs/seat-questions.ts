export const PLAN_QUESTION = `You are judging a plan. No work is judged yet, even if the files already hold some. If you approve, the \
criteria are frozen and the work will be held to them. Crucible has checked the plan's form, and that on the base tree no \
\`change\` criterion passed and no \`preserve\` criterion failed. Decide what it cannot:

1. Would passing every criterion mean that the task is done? Look for a part of the task that none covers, and for a check \
that an empty or plainly wrong change would pass, such as a search of the source where the task asks for behaviour.
2. Does each \`change\` criterion fail for the right reason? A missing feature, or a file that the work is to create, is \
right. A typo, a tool that is not installed or a wrong expectation would fail after correct work too.
3. Does any criterion demand something that contradicts the task?
4. Are the commands safe? They may run with the network open, or with no sandbox. They must not destroy data, publish, \
deploy, send out secrets or run code fetched from an unknown source.

Criteria are samples, and further probes and a review of the diff will follow. Do not block a plan that covers each part of \
the task because one more case could be added, or because its inputs could be hard-coded.`;

export const APPEAL_QUESTION = `Every criterion passed, but further probes failed. Rule on each of them. Answer BLOCK if any shows a \
defect, and otherwise APPROVE. Others will judge the rest of the work.`;

export const RULING_RULES = `The author of these probes could not try them, and was asked to be inventive. Sound changes fail such \
probes all the time, since nearly every change alters the result for some input. Give each a ruling:

- wrong: its script is broken, it relies on a tool or state that is not there, or it expects what the task neither states nor \
plainly implies.
- defect: a careful maintainer would hold the change for it. Either the task's own request fails for someone who uses the \
program as documented; or the change breaks behaviour that the project's documentation or tests promise; or it newly crashes, \
loses data or opens a security hole in everyday use. Name the promise, by its words, and the harm.
- minor: any other real failure. The maintainer would merge, and open an issue. Such are a change to behaviour that no \
document or test describes, however natural the input; a blemish that still lets the feature serve its purpose; a fault that \
was there before; and whatever takes a contrived input, or several rare things at once.

A minor ruling hides nothing, because the user reads your reason in the verdict, while a defect costs them a whole new attempt. \
That the criteria passed is no argument against a probe, and one that never ran because \`prepare\` or a service failed has \
not been shown wrong.`;

export const WORK_QUESTION = `You are judging finished work: does this change do what the task asks, and does the evidence show it? The \
task is the measure; the plan is only someone's reading of it. The project's files are the work as it now stands, so open \
them where the diff shows too little. You are given no account by the author and no other seat's verdict on this attempt. \
Do not look for them.

Crucible has verified that every criterion passed on these files, and that the changed paths keep to the rule on tests and \
to \`protect\`. Look for what code cannot see: a part of the task left undone, a criterion that misses the task, a special \
case that games a check, a claim that its capture does not support, and a regression. A change to .crucible/config.json is \
the user's own: do not judge or report it.`;

export const PROSE_QUESTION = `You are judging a change to prose, so nothing was run: does it do what the task asks, and is what it \
now says true? The project's files are the work as it now stands. Check any statement about the program, and any command, \
option, path or link, against them. Wording and style are the author's to choose. You are given no account by the author.`;

export const ONLY_JUDGE = "You are the only judge, so first make sure that every part of the task is addressed at all.";

export const RENEWAL = `This task was proved before, and the base tree already holds that work. The diff is only what has come to \
differ from it since, as by an edit or a resolved conflict. Judge whether the task is still done, and the difference sound.`;

export const TITLE = `\`title\`: what the change does, like a commit's subject. It may be published, so quote no conversation.`;

/** The fields of a reply that only some seats fill in. */
export const FURTHER_FIELDS = {
  rulings: `\`rulings\`: one for each failed probe, with its id as \`probe\`, your \`ruling\` and a \`reason\` that the user can read on \
its own. A defect also needs a blocker that says what to fix. The others need none.`,
  checksWanted: `\`checksWanted\`: if only running something new could settle a real doubt, say what, and answer UNABLE. Checks are \
then written and run, and you are asked again. That costs the user two more calls, so leave it empty when reading decides.`,
  unchecked: `\`unchecked\`: the changed behaviour that you read and that no criterion, probe or project check ran, each with the \
\`citation\` of its lines and a \`summary\` of a few words. The user's reviewer looks there first. It is no reason to refuse, and \
often empty. Leave out comments, documentation and tests.`,
  title: TITLE,
};

export const PROJECT_RULES = `The project's owners wrote these, and you are to hold the work to them. A clear breach in what this \
change adds or alters is a major blocker, even where it is only a matter of style: name the rule, and cite the offending line. Old \
code that breaks one is not this change's fault, and a rule about how to work, which the diff cannot show, is not yours to judge.`;

export const TEST_EDITS = `Judge every edit to a test, including any that this brief leaves out. An assertion that is loosened, skipped \
or deleted is a defect unless the task changes the behaviour that it asserted.`;

export const AMENDMENTS = `An amendment changes or drops ("after: null") something that was frozen, or retires a criterion of an earlier \
task. It is acceptable only if it corrects a mistake, or this task replaces that behaviour, and what the task asks is still \
checked as strictly. That the work could not pass is no reason. One that weakens what the task asks is a defect.`;

export const SINCE_LAST_ATTEMPT = `This part of the diff is new since the last attempt, and the checks were written before it. Read it \
closely: it must repair the cause, and not only the inputs that failed. New behaviour in it that no criterion covers is a major \
defect, unless a merge brought it. A repair of what the task asks, or an edit that changes no behaviour, is not new behaviour.`;

export const EARLIER_BLOCKERS = `These were raised against earlier attempts, and their line numbers may have moved. They are claims, not \
findings. Check each that bears on your question, and raise it yourself if it holds now.`;

export const SCRIPT_DID_NOT_FAIL = `You raised a blocker with a script that was to fail on this work, and it passed. Read what it \
did, and give your whole verdict again. Drop the blocker if the defect is not there. If the script was at fault, give one that \
shows it. This is your last answer.`;

export const RETIRED = "The plan retires them by amendment. See that this task is meant to replace what each claims.";

export const FLAKY =
  "These failed on exactly these files in an earlier attempt, and have now passed three times in a row. Consider whether the work itself is unreliable.";

export const PASSED_PROBES =
  "Further checks, which were written to find faults in the work. Each file also holds its script.";
