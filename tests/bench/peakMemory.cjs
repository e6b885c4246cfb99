// Loaded into every Node process of a Pulumi command. The dynamic provider writes down its peak memory, in bytes.
const fs = process.getBuiltinModule("node:fs");

if (/dynamic-?provider/i.test(process.argv[1])) {
  const note = () => fs.appendFileSync(process.env.PEAK_MEMORY_FILE, `${process.resourceUsage().maxRSS * 1024}\n`);
  // Pulumi kills its plugins, so there is no moment of exit at which to look.
  setInterval(note, 50).unref();
}
