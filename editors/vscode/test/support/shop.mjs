// The project that tests and screenshots work on.
export const shop = {
  "shop/src/cart.ts": `import { discountFor, type Coupon } from "./coupons";

export interface Line {
  sku: string;
  cents: number;
  quantity: number;
}

export function subtotal(lines: Line[]): number {
  return lines.reduce((sum, l) => sum + l.cents * l.quantity, 0);
}

export function total(lines: Line[], coupon?: Coupon): number {
  const rate = discountFor(coupon);
  return Math.floor(subtotal(lines) * (1 - rate));
}
`,
  "shop/src/coupons.ts": `export interface Coupon {
  percent: number;
}

export function discountFor(coupon?: Coupon): number {
  return (coupon?.percent ?? 0) / 100;
}
`,
};
