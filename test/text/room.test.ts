import fc from "fast-check";
import { expect, it } from "vitest";
import { fairShares, fitted } from "../../src/text/room.ts";

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

it("cuts only the largest claims, and none while the room lasts", () => {
  const claims = fc.array(fc.record({ need: fc.nat(1000) }));
  const property = fc.property(claims, fc.nat(5000), (all, room) => {
    const shares = [...fairShares(all, room)];
    const given = shares.map(([, share]) => share);
    expect(sum(given)).toBeLessThanOrEqual(room);
    expect(sum(given)).toBeGreaterThanOrEqual(Math.min(room, sum(all.map(({ need }) => need))) - all.length);
    for (const [{ need }, share] of shares) {
      expect(share === need || share >= Math.max(...given) - 1).toBe(true);
    }
  });
  fc.assert(property, { seed: 14, numRuns: 200 });
});

it("keeps every line in order, and shows no more than there is room for", () => {
  const property = fc.property(fc.array(fc.nat(50)), fc.nat(400), fc.nat(20), (sizes, room, wanted) => {
    const stretches = fitted(sizes, room, Number, (index) => index === wanted);
    const shown = stretches.flatMap(({ fits, lines }) => (fits ? lines : []));
    expect(stretches.flatMap(({ lines }) => lines)).toEqual(sizes);
    expect(sum(shown)).toBeLessThanOrEqual(room);
    expect(shown.length === sizes.length).toBe(sum(sizes) <= room);
  });
  fc.assert(property, { seed: 14, numRuns: 200 });
});
