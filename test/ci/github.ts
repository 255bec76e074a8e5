// A repository as GitHub holds it: a bare remote with a protected trunk, pull requests, and the API for their comments.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { writeFiles } from "../support/project.ts";
import { runWorkflow } from "./runner.ts";

export const WORKFLOW = ".github/workflows/crucible.yml";
const REPOSITORY = "example/shop";
const MOST_CHARACTERS = 65_536;

/** Listing, making and editing an issue's comments, after docs.github.com/rest/issues/comments. */
async function commentsApi() {
  const comments = [];
  const answer = (method, url, token, body) => {
    const [, number, id] =
      new RegExp(`^/repos/${REPOSITORY}/issues/(?:(\\d+)/comments|comments/(\\d+))$`).exec(url.pathname) ?? [];
    if (!/^Bearer (?:read|write)$/.test(token ?? "")) return [401, { message: "Bad credentials" }];
    if (method === "GET" && number) {
      const size = Math.min(100, Number(url.searchParams.get("per_page") ?? 30));
      const end = size * Number(url.searchParams.get("page") ?? 1);
      return [200, comments.filter((comment) => comment.number === Number(number)).slice(end - size, end)];
    }
    if (token !== "Bearer write") return [403, { message: "Resource not accessible by integration" }];
    if (typeof body?.body !== "string" || body.body.length > MOST_CHARACTERS)
      return [422, { message: "Validation Failed" }];
    if (method === "POST" && number) {
      comments.push({
        id: 9_000_000_000 + comments.length,
        number: Number(number),
        user: { login: "github-actions[bot]" },
        body: body.body,
      });
      return [201, comments.at(-1)];
    }
    const edited = method === "PATCH" && comments.find((comment) => comment.id === Number(id));
    return edited ? [200, Object.assign(edited, { body: body.body })] : [404, { message: "Not Found" }];
  };
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const url = new URL(request.url, "http://127.0.0.1");
      const [status, reply] = answer(request.method, url, request.headers.authorization, body && JSON.parse(body));
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
    });
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return { comments, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** Makes `project` a clone of a new repository. */
export async function hostOnGitHub(project, { secrets = {}, variables = {} } = {}) {
  const folder = join(project.outside, "github");
  const [remote, programs] = ["remote.git", "programs"].map((name) => join(folder, name));
  mkdirSync(folder);
  project.git("clone", "-q", "--bare", ".", remote);
  project.git("remote", "add", "origin", remote);
  project.git("fetch", "-q");
  const scripts = {
    "remote.git/hooks/update": '#!/bin/sh\n[ "$1" != refs/heads/main ] || { echo "main is protected" >&2; exit 1; }\n',
    "programs/sudo": '#!/bin/sh\necho "This machine is not the runner, so it skips: sudo $*"\n',
  };
  writeFiles(folder, scripts);
  for (const path of Object.keys(scripts)) chmodSync(join(folder, path), 0o755);
  const git = (...args) =>
    execFileSync("git", args, { cwd: remote, env: project.env, encoding: "utf8", stdio: "pipe" }).trim();
  git("config", "uploadpack.allowAnySHA1InWant", "true");
  const api = await commentsApi();
  const settings = { secrets, dependabotSecrets: {} };
  let runs = 0;
  let numbers = 0;

  /** The commit that joins `head` to the branch `base`, as a merge or a squash. */
  const joined = (base, head, isSquash) => {
    const tree = git("merge-tree", "--write-tree", base, head);
    return git("commit-tree", tree, "-m", "Merge", "-p", base, ...(isSquash ? [] : ["-p", head]));
  };
  const cachesOf = (number) => join(folder, "caches", String(number));
  const start = (name, action, event, { sha, number, isFork = false, secrets: given = settings.secrets }) => {
    const github = {
      event_name: name,
      event: { action, ...event },
      sha,
      repository: REPOSITORY,
      run_id: ++runs,
      run_attempt: 1,
      base_ref: event.pull_request?.base.ref,
    };
    return runWorkflow(git("show", `${sha}:${WORKFLOW}`), {
      github,
      action,
      secrets: isFork ? {} : given,
      tokenFor: (permissions) => (!isFork && permissions["pull-requests"] === "write" ? "write" : "read"),
      machine: join(folder, "runner"),
      caches: cachesOf(number),
      remote,
      programs,
      variables: {
        ...variables,
        CI: "true",
        GITHUB_ACTIONS: "true",
        GITHUB_API_URL: api.url,
        GITHUB_EVENT_NAME: name,
        GITHUB_REPOSITORY: REPOSITORY,
        GITHUB_RUN_ID: String(runs),
        GITHUB_SERVER_URL: "https://github.example",
      },
    });
  };

  /** Of the branch that is checked out in `project`. Nothing runs until it is pushed. */
  const pullRequest = ({
    title = "Say goodbye",
    body = null,
    base = "main",
    author = "author",
    isFork = false,
  } = {}) => {
    const number = ++numbers;
    const branch = project.git("branch", "--show-current");
    const state = { title, body, base, state: "open" };
    const head = () => git("rev-parse", `refs/pull/${number}/head`);
    let latest;
    const check = async (action) => {
      const event = {
        pull_request: {
          number,
          state: state.state,
          title: state.title,
          body: state.body,
          user: { login: author },
          base: { ref: state.base, sha: git("rev-parse", state.base), repo: { full_name: REPOSITORY } },
          head: { ref: branch, sha: head(), repo: { full_name: isFork ? "someone/shop" : REPOSITORY } },
        },
      };
      const secrets = author === "dependabot[bot]" ? settings.dependabotSecrets : settings.secrets;
      latest =
        (await start("pull_request", action, event, {
          sha: joined(state.base, head(), false),
          number,
          isFork,
          secrets,
        })) ?? latest;
      return latest;
    };
    return {
      number,
      caches: cachesOf(number),
      comments: () => api.comments.filter((comment) => comment.number === number),
      push() {
        const refs = [`${branch}:refs/pull/${number}/head`, ...(isFork ? [] : [branch])];
        project.git("push", "-q", "--force", "origin", ...refs);
        git("gc", "-q", "--prune=now");
        return check(latest ? "synchronize" : "opened");
      },
      rerun: () => check("synchronize"),
      edit(changes) {
        Object.assign(state, changes);
        return check("edited");
      },
      enqueue() {
        const merge_group = { base_sha: git("rev-parse", state.base), base_ref: `refs/heads/${state.base}` };
        return start(
          "merge_group",
          "checks_requested",
          { merge_group },
          { sha: joined(state.base, head(), true), number: "queue" },
        );
      },
      merge({ squash = false } = {}) {
        expect(latest.jobs.verify.result, `The required check did not pass:\n${latest.log}`).toBe("success");
        git("update-ref", `refs/heads/${state.base}`, joined(state.base, head(), squash));
        state.state = "closed";
        project.git("fetch", "-q");
      },
    };
  };
  return {
    pullRequest,
    settings,
    programs,
    comments: api.comments,
    /** As an administrator may, past the protection. */
    forceOnto(branch) {
      git("fetch", "-q", project.root, `+HEAD:refs/heads/${branch}`);
      project.git("fetch", "-q");
    },
  };
}
