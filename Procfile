worker: whichcat serve
