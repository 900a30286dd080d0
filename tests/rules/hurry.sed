# Makes the rules' minutes and hours into seconds, for demonstrations and the live tests.
s/\[5m\]/[15s]/g
s/ offset 1m/ offset 2s/g
s/ interval: 1m/ interval: 2s/
s/scrape_interval: 15s/scrape_interval: 1s/
s/offset \([12]h\|15m\)/offset 4s/g
s/>= [14]5$/>= 3/
s/ for: 14m/ for: 2s/
