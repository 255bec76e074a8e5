#!/usr/bin/env node
void require("../plugin/dist/main.cjs").main(`${__dirname}/..`);
