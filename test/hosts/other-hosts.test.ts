import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { expectExit, TASK } from "../support/forge.ts";
import { writeFiles } from "../support/project.ts";
import { HOSTS, hostedProject } from "./other-hosts.ts";

describe.each(Object.entries(HOSTS))("in the real %s", (name, { write, shell, sigil, model }) => {
  const greeting = (word) => write("greet.sh", `echo ${word} "$1"`);
  const heard = ({ body }) => JSON.stringify(body);

  it("a forbidden write is denied, and wrong work is sent back, mended and proved by the host's own model", async () => {
    const replies = [write("greet.test.sh", "true"), greeting("farewell"), { text: "Done." }, greeting("goodbye")];
    const project = await hostedProject(name, replies);
    expectExit(await project.say(TASK), 0);

    expect(heard(project.main[0])).toContain("RL-1 Iron Rule");
    expect(project.main[1].toolResults[0]).toContain("Crucible: greet.test.sh would be a test file");
    expect(existsSync(join(project.root, "greet.test.sh"))).toBe(false);
    expect(heard(project.main[3])).toMatch(/Crucible: .*MSC-1/);
    expect(project.main).toHaveLength(5);
    expect(project.roles).toMatchObject([
      { role: "prover", model, firstMessage: expect.stringContaining(TASK) },
      { role: "judge", model },
    ]);
    expectExit(await project.crucible(["verify"]), 0);
  });

  it("a push goes out only once the work is mended and proved, whatever the shell prints", async () => {
    const push = shell("git add -A && git commit -qm work && git push -q origin main");
    const replies = [greeting("farewell"), push, greeting("goodbye"), push];
    const project = await hostedProject(name, replies, ["--enforce", "push"]);
    project.git("init", "-q", "--bare", join(project.outside, "remote.git"));
    project.git("remote", "add", "origin", join(project.outside, "remote.git"));
    project.git("push", "-q", "origin", "main");
    // The shell that starts each hook prints a line first.
    writeFiles(project.home, { greeting: "echo Welcome back\n" });
    Object.assign(project.env, { BASH_ENV: join(project.home, "greeting") });
    await project.say(TASK);
    expect(project.main[2].toolResults[0]).toMatch(/Crucible: [\s\S]*MSC-1/);
    expect(project.main).toHaveLength(5);
    expect(project.git("show", "origin/main:greet.sh")).toContain("goodbye");
    expect(project.git("diff", "--name-only", "origin/main~", "origin/main")).toBe("greet.sh");
  });

  it("a typed command is carried out with no model, also where Crucible is off", async () => {
    const project = await hostedProject(name);
    await project.crucible(["disable"]);
    await project.say(`${sigil}crucible:enable`);
    expect(existsSync(join(project.root, ".crucible/disabled"))).toBe(false);
    expect(project.main).toEqual([]);
  });
});
