/** A patch of one hunk, from lines that start with their marks. */
export function patchOf(lines: string[]): string {
  const without = (mark: string) => lines.filter((line) => !line.startsWith(mark)).length;
  return `@@ -1,${without("+")} +1,${without("-")} @@\n${lines.join("\n")}\n`;
}
