import type { Section } from "../compose.ts";
import { listExhibit } from "../exhibit.ts";

export function taskSection(task: string | undefined, title = "The task"): Section {
  return { title, exhibits: listExhibit("task", task === undefined ? [] : [task]), whole: true };
}

/** How a brief ends. `retry` is what was wrong with the agent's last reply. */
export function replySections(format: string, retry?: string): Section[] {
  return [
    { title: "Your reply", text: format },
    {
      title: "Your last reply could not be used",
      exhibits: listExhibit("problem", retry === undefined ? [] : [retry]),
      whole: true,
    },
  ];
}
