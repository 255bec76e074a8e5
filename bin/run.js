#!/usr/bin/env node
import { main } from "../plugin/dist/main.js";

await main(new URL("..", import.meta.url));
