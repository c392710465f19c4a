const compactNumber = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const units = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
] as const;

export const compact = (count: number) => compactNumber.format(count).replace("K", "k");
export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const baseName = (path: string) => path.split(/[\\/]/).at(-1) ?? path;
export const dollars = (cost: number) => `$${cost.toFixed(cost < 0.1 ? 3 : 2)}`;

export function ago(time: number): string {
  const past = Date.now() - time;
  if (past > 30 * 86_400_000) return new Date(time).toLocaleDateString();
  const unit = units.find(([, length]) => past >= length);
  return unit ? `${Math.floor(past / unit[1])} ${unit[0]} ago` : "just now";
}
