import * as z from "zod";

// A hook uses each schema once or twice, which never repays compiling it. This must be set before any schema is made.
z.config({ jitless: true });
