// The page rounds as printf does, also where a number lies halfway or only seems to.
import assert from "node:assert/strict";
import { sayBytes, sayCount, saySeconds, sayShare } from "../../report/html/page/units.js";

assert.equal(sayBytes(15.25 * 2 ** 20), "15.2 MiB");
assert.equal(sayBytes(15.75 * 2 ** 20), "15.8 MiB");
assert.equal(saySeconds(1.125), "1.12 s");
assert.equal(saySeconds(2.675), "2.67 s");
assert.equal(saySeconds(10.05), "10.1 s");
assert.equal(sayShare(0.125), "12%");
assert.equal(sayCount(1000.5), "1,000");
