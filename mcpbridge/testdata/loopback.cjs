// Loaded into Node test peers, which would listen on every interface, to keep them on loopback.
// A host given to listen() would make it asynchronous, and the peers read their port at once.
const { prototype } = require("node:net").Server;
const bind = prototype._listen2;

prototype._listen2 = function (_address, port, _family, ...rest) {
  this.once("listening", () => console.log(`loopback port ${this.address().port}`));
  return bind.call(this, "127.0.0.1", port, 4, ...rest);
};
