// All the table's scripts. The server puts each file in place of its line, to save requests.
import "./live.js";
import "./table.js";
import "./table-clock.js";
import "./room-chat.js";
