<?xml version="1.0" encoding="UTF-8"?>
<!-- The messages of the order book example. They have no symbol, because a frame's key carries it. Prices are in ticks. -->
<sbe:messageSchema xmlns:sbe="http://fixprotocol.io/2016/sbe" package="io.awp.examples.books.sbe" id="1" version="0"
                   byteOrder="littleEndian">
  <types>
    <composite name="messageHeader">
      <type name="blockLength" primitiveType="uint16"/>
      <type name="templateId" primitiveType="uint16"/>
      <type name="schemaId" primitiveType="uint16"/>
      <type name="version" primitiveType="uint16"/>
    </composite>
    <enum name="Side" encodingType="uint8">
      <validValue name="BID">0</validValue>
      <validValue name="ASK">1</validValue>
    </enum>
  </types>
  <sbe:message name="Trade" id="1">
    <field name="price" id="1" type="int64"/>
    <field name="quantity" id="2" type="int64"/>
  </sbe:message>
  <sbe:message name="Depth" id="2" description="The new quantity at a price; 0 removes the level">
    <field name="price" id="1" type="int64"/>
    <field name="quantity" id="2" type="int64"/>
    <field name="side" id="3" type="Side"/>
  </sbe:message>
</sbe:messageSchema>
