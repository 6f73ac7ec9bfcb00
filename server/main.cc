// hopwave-server: opens the devices, and serves the API on them until it is told to stop.
#include "server/process/process.h"

int main(int argc, char** argv) { return hopwave::server::Main(argc, argv); }
